"""Running a lab: the roster, the preregistration and the export."""
