"""The equations in plain NumPy. They run where nothing is compiled, and tests tie the C code to them."""
