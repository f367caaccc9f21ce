"""The widgets: state and events. What they show comes from story/, what_if/ and show/."""
