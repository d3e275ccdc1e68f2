"""The ways to compose meanings, and what they share."""
