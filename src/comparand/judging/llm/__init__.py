"""The user's LLM as a judge, for a second opinion on the reviews that the local model picks."""
