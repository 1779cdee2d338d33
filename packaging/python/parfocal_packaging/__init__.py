"""Makes the wheel, and the native libraries that it carries."""
