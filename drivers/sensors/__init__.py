"""Bet sensors, by the name that the configuration gives their driver."""

from drivers.sensors.gpio import GpioSettings
from drivers.sensors.line import LineSensorSettings
from drivers.sensors.modbus import ModbusSettings
from drivers.sensors.settings import SensorSettings

__all__ = ["SENSORS", "SensorSettings"]

SENSORS: dict[str, type[SensorSettings]] = {
    "line": LineSensorSettings,
    "modbus": ModbusSettings,
    "gpio": GpioSettings,
}
