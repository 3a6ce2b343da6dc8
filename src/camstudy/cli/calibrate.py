"""``camstudy calibrate``."""

from camstudy.cli._arguments import JoystickOption, ScreenOption, WindowedOption


def calibrate(
    joystick: JoystickOption = None, windowed: WindowedOption = False, screen: ScreenOption = 1
) -> None:
    """Teach this station a joystick's axes and buttons."""
    from camstudy.core.input_settings import Input
    from camstudy.protocols.settings import Display
    from camstudy.study.desktop.devices import joystick_mapping
    from camstudy.study.desktop.window.hardware import open_hardware

    with open_hardware(
        Display(),
        Input(device="joystick"),
        (),
        windowed=windowed,
        screen=screen - 1,
        joystick=joystick,
        recalibrate=True,
    ) as hardware:
        device = hardware.describe()["joystick"]
    print(
        f"Calibrated {device['name']}, and kept that in {joystick_mapping.path(device['identity'])}"
    )
