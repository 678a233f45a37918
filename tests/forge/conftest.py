from tests.forge.discourse_server import forum
from tests.forge.github_server import github, no_settings
from tests.servers import waits

__all__ = ["forum", "github", "no_settings", "waits"]
