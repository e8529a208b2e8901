"""How close one memory is to a query, on a scale that means the same for every query."""

# From here up, a hit is likely to answer the question, and not merely to share its subject.
SURE = 0.6
