"""Job files (TOML and SPSS syntax) and the command line. Nothing loads here, so that --help is quick."""
