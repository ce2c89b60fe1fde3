"""Many tables, audited against their history. `runner.run_sweep` is the way in."""
