"""Five-minute frames: resampling, history and recordings."""
