"""The monitor's causes in a driller's words."""

from drillnum.reference.monitor import Cause

BARREL_M3 = 0.158987294928
LOSS_GRADES = (10 * BARREL_M3, 50 * BARREL_M3)

_REASONS = {
    Cause.STEADY: "Pit volume is in balance.",
    Cause.GAIN: "Pit gain of {amount} that pumps and pipe do not account for. Flow check, unless mud is being added.",
    Cause.GAIN_WITH_RETURNS: "Pit gain of {amount}, and return flow is up on steady pumps. Possible kick: flow check.",
    Cause.GAIN_PUMPS_OFF: (
        "Pit gain of {amount} with pumps off, beyond the usual flowback. Flow check: ballooning slows, a kick does not."
    ),
    Cause.LOSS: "{grade}: pits down {amount}, more than pumps and pipe account for. Check returns and surface lines.",
    Cause.LOSS_WITH_RETURNS: "{grade}: pits down {amount}, and return flow is down on steady pumps.",
    Cause.LOSS_OR_NEW_HOLE: (
        "{grade}: pits have crept down {amount}. Fast drilling does the same, and no hole depth is there to tell."
    ),
    Cause.FLOWBACK: "Pumps are off and the lines are draining. Watching for more than the usual flowback.",
    Cause.PUMP_CHANGE: "Pump rate has changed and the pits are settling. Limits are wider meanwhile.",
    Cause.TRIPPING: "Tripping: pipe displacement is allowed for. Keep the trip sheet.",
    Cause.STEP: "Pit volume stepped by {step} at once: a tank switched in or out, or the sensor jumped.",
    Cause.STEADY_FALL: "Pits are still falling slowly: new hole or seepage. A hole depth channel would tell which.",
    Cause.TRANSFER: "Mud transfer: pits moving at {rate}, which the returns do not show. Not monitored meanwhile.",
    Cause.FLAGGED: "Mud transfer flagged by the operator. Not monitored meanwhile.",
    Cause.PITS_WORKED: "Pits up and down with steady returns: mixing or displacing. Only a large change will ring.",
    Cause.LONG_STOP: "Pumps long off, and no bit depth to show a trip. Only a fast or large change will ring.",
    Cause.WARMING_UP: "Taking a baseline on the pits. Not monitored yet.",
    Cause.NO_PIT: "No pit volume is coming in, or it reads zero. Check the sensor and the link.",
    Cause.PIT_STUCK: "Pit volume is frozen at one reading. Check the sensor and the link.",
    Cause.NO_PUMPS: "Neither standpipe pressure nor flow in is coming in. Only a large change in the pits will ring.",
}


def reason(cause: Cause, volume: float = 0, rate: float = 0, loss_grades: tuple[float, float] = LOSS_GRADES) -> str:
    """Say why the monitor is in its state. `loss_grades` are the m3/h at which a loss is partial, and severe."""
    partial, severe = loss_grades
    grade = "Severe loss" if -rate >= severe else "Partial loss" if -rate >= partial else "Seepage loss"
    amount = f"{abs(volume):.1f} m3 ({abs(volume) / BARREL_M3:.0f} bbl) at {abs(rate):.1f} m3/h"
    return _REASONS[cause].format(grade=grade, amount=amount, step=f"{volume:+.1f} m3", rate=f"{rate:+.0f} m3/h")
