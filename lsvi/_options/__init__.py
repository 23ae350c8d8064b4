"""What agents offer beyond the notes: other β, bonuses and features, and pooled steps."""
