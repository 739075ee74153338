"""The Trio shell around a workspace, and the light client that talks to it."""
