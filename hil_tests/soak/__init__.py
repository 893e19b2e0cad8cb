"""The fault campaign. docs/fault-campaign.md gives the method."""
