EXTRA_DIST += programs/published
