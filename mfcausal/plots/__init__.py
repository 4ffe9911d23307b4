"""Every picture of the product. Importing this loads matplotlib."""
