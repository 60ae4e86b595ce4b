"""Detection of sensor faults and air anomalies."""
