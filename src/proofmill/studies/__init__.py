"""The built-in studies. Each is a package that another could have been installed as."""
