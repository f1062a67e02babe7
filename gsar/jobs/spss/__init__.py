"""SPSS syntax, translated into the settings of a job."""
