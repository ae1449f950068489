"""Where the stages that ask no model are computed: on this machine, or on a cluster."""
