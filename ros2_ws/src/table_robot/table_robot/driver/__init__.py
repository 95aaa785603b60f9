"""The body over a real base: profiles, localisation, safety checks and the WHILL protocol."""
