"""Air change and particle loss rates from the recording of a test.

"The paper" in this package is "Preparation of an Indoor Air Quality Baseline Model for School Retrofitting
Using Automated and Semi-Automated Calibrations: The Case Study in South Korea".
docs/validation/papers.md lists the departures from it. All intervals are 90% intervals.
"""
