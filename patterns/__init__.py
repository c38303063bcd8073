"""Pattern sets, installed as the data package `dsm_patterns`."""
