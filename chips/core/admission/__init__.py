"""Whether an event is let in: state, sender, event and time in; entries or a refusal out."""
