"""How a memory is shown to a person or an agent."""
