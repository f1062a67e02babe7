"""`mine`, `itemsets`, `sequences` and `Rules`: the face over mining, evidence and display."""
