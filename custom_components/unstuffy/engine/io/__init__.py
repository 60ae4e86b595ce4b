"""Reading users' CSV files into recordings, and writing files."""
