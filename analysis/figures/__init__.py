"""Figures fit for a paper. Importing a module here loads matplotlib only when it draws."""
