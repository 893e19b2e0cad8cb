"""Setting a table up: naming its devices, and handing its journal from one version to the next."""
