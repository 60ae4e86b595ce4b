"""General numerical methods for fitting curves to samples."""
