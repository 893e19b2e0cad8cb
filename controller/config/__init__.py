"""The TOML configuration, read into each part's own settings."""

from controller.config.house import default_rules
from controller.config.station import Config, load_config, load_data_dir, load_rules

__all__ = ["Config", "default_rules", "load_config", "load_data_dir", "load_rules"]
