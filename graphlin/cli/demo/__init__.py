"""`graphlin demo`: a scripted agent, the small app that it builds, and a scripted classifier."""
