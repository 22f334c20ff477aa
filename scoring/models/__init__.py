"""The neural models behind the metrics. Importing one of these modules imports torch."""
