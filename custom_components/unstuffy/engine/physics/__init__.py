"""The mass balance, airflow through openings, and psychrometrics."""
