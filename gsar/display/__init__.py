"""Reports, maps, plots and exports. Import each module when it is needed: some load slow libraries."""
