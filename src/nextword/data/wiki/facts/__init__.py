"""From the infoboxes of a dump to facts."""
