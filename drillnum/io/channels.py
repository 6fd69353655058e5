"""The channels and mud properties that drillnum knows, and the names that files give them."""

from typing import NamedTuple


class Channel(NamedTuple):
    """One row of the vocabulary."""

    quantity: str  # its table in units.py
    suffix: str  # drillnum's unit, as it ends a column name that we write
    aliases: str  # separated by commas; where two columns fit, the earlier alias wins
    standard_unit: str = ""  # the trade's only usual unit, taken where a file states none


def _pump(n: int) -> Channel:
    return Channel(
        "frequency",
        "spm",
        f"SPM{n}, 012{n + 2}, Pump {n} strokes/min, Pump SPM {n}, Pump {n} SPM, Pump {n} Rate,"
        f"Pump {n} Stroke Rate, Pump Stroke Rate {n}, Stroke Rate {n}, 泵冲{n}, {n}号泵冲",
        "spm",
    )


# A channel's own name is always an alias. Four digits are a WITS item. "Average" and its
# abbreviations are ignored in every name.
LOG_CHANNELS = {
    "pit_volume": Channel(
        "volume",
        "m3",
        "TVA, TVOLACT, 0126, 1111, Tank Volume (active), Pit Volume Active, Active Pit Volume,"
        "Active Tank Volume, Active Volume, Active Mud Volume, Total Active Volume, Active Pit,"
        "Active Pits, Active System, Active System Volume, PIT_DRILL, Total Mud Volume,"
        "Mud Volume, Pit Vol, Total Pit Volume, PVT, 总池体积, 活动池体积, 总池体积量",
    ),
    "standpipe_pressure": Channel(
        "pressure",
        "pa",
        "SPPA, SPP, 0121, Pump Pressure, Standpipe, Standpipe Press, Pump Press, PUMP,立压, 立管压力, 泵压",
    ),
    "casing_pressure": Channel(
        "pressure",
        "pa",
        "CHKP, 0122, Casing (Choke) Pressure, Choke Pressure, Casing Press, 套压, 套管压力",
    ),
    "flow_in": Channel(
        "flow",
        "m3_per_s",
        "MFIA, 0130, Mud Flow In, Flow In Rate, Flow Rate In, Mud Flow Rate In, Inlet Flow,"
        "Inlet Flow Rate, TFLO, Total Pump Output, Pump Output, Flow Pumps, 入口流量, 排量",
    ),
    "flow_out": Channel(
        "flow",
        "m3_per_s",
        "MFOA, 0129, Mud Flow Out, Flow Out Rate, Flow Rate Out, Mud Flow Rate Out, Outlet Flow,"
        "Outlet Flow Rate, Return Flow, Return Flow Rate, 出口流量",
    ),
    "flow_out_percent": Channel("percent", "", "MFOP, 0128, Flow Paddle, Flow"),
    "bit_depth": Channel(
        "length",
        "m",
        "DBTM, DEPTBITM, 0108, Depth Bit (meas), Bit Depth (MD), Bit Measured Depth,"
        "Bit Position, BITDEP, 钻头位置, 钻头深度",
    ),
    "hole_depth": Channel(
        "length",
        "m",
        "DMEA, DEPTMEAS, 0110, Depth Hole (meas), Hole Depth (MD), Total Depth, Well Depth,"
        "Measured Depth, MDEPTH, DEPT, 井深",
    ),
    "block_position": Channel("length", "m", "BPOS, BLKPOS, 0112, Block Height, Hook Height, 大钩高度, 大钩位置"),
    "hookload": Channel(
        "force",
        "n",
        "HKLA, HKLD, HKL, 0114, Weight On Hook, WOH, 大钩负荷, 大钩载荷, 悬重, 钩载,HKLX, 0115, Hookload (max)",
    ),
    "weight_on_bit": Channel(
        "force",
        "n",
        "WOBA, WOB, SWOB, 0116, Weight on Bit (surf), Surface Weight on Bit, Bit Weight, 钻压,"
        "WOBX, 0117, Weight on Bit (surf max)",
    ),
    "torque": Channel(
        "torque",
        "n_m",
        "TQA, TORQA, 0118, Rotary Torque, Rotary Torque (surf), Surface Torque, Top Drive Torque,"
        "Convertible Torque, TRQ, 扭矩, TQX, TORQX, 0119, Rotary Torque (surf max)",
    ),
    "rotary_speed": Channel(
        "frequency",
        "rpm",
        "RPMA, RPM, 0120, Rotary RPM, Rotary Speed (surf), Surface RPM, SURF_RPM, Top Drive RPM,转盘转速, 转速",
        "rpm",
    ),
    "rate_of_penetration": Channel(
        "speed", "m_per_s", "ROPA, ROP, 0113, ROP Depth/Hour, ROP5, 机械钻速, Inverse ROP, 钻时"
    ),
    "pump_rate": Channel(
        "frequency",
        "spm",
        "TSPM, SPM Total, Total SPM, Total Strokes Per Minute, Pump Stroke Rate, SPM, 总泵冲, 泵冲",
        "spm",
    ),
    "density_in": Channel(
        "density",
        "kg_per_m3",
        "MDIA, 0132, Mud Density In, Mud Weight In, MWTI, MWIN, Inlet Density, Mud Density,Mud Weight, 入口密度",
    ),
    "density_out": Channel(
        "density",
        "kg_per_m3",
        "MDOA, 0131, Mud Density Out, Mud Weight Out, MWOUT, Outlet Density, 出口密度",
    ),
    "trip_tank_volume": Channel(
        "volume",
        "m3",
        "Trip Tank, Trip Volume Active, Trip Tank Mud Volume, Trip Tank 1 Volume, TTV1, 1129,TRIPPVT, 计量罐",
    ),
    "gain_loss": Channel(
        "volume",
        "m3",
        "TVCA, TVOLCACT, 0127, Tank Volume Change (active), Tank Volume Change (act),"
        "PVT Total Mud Gain/Loss, Pit G/L Active, Pit Gain/Loss, GL_DRILL, 溢漏, 泥浆溢漏,"
        "总池体积变化",
    ),
    "gas": Channel("percent", "percent", "GASA, 0140, Total Gas, Gas Total, TOTGAS, 全烃"),
    "choke_position": Channel("percent", "percent", "Choke Opening, 节流阀开度"),
    "overpull": Channel("force", "n", "Over Pull"),
    "pore_pressure": Channel("pressure", "pa", "Formation Pressure, 孔隙压力"),
    "fracture_pressure": Channel("pressure", "pa", "Frac Pressure, 破裂压力"),
    "transfer": Channel("flag", "", "Mud Transfer, Transfer Flag", "flag"),
    "pump_rate_1": _pump(1),
    "pump_rate_2": _pump(2),
    "pump_rate_3": _pump(3),
}
# Summed into pump_rate where a log gives no total.
SINGLE_PUMPS = ("pump_rate_1", "pump_rate_2", "pump_rate_3")

# "FV" is absent on purpose: it is filtration volume in [FV] and funnel viscosity on a rig.
MUD_PROPERTIES = {
    "density": Channel(
        "density",
        "kg_per_m3",
        "Mud Weight, Mud Wt, MW, Mud Density, Fluid Density, FD, Density In, Mud Weight In,"
        "Mud Wt In, MW In, Mud Density In, Weight, 密度, 钻井液密度",
    ),
    "funnel_viscosity": Channel(
        "funnel",
        "s_per_qt",
        "MFV, Marsh Funnel Viscosity, Marsh Funnel, Marsh Viscosity, Funnel Visc, Funnel Vis,"
        "Funnel, Vis, Visc, Viscosity, 漏斗粘度, 漏斗黏度, 粘度",
        "s/qt",
    ),
    "filtrate": Channel(
        "filtrate",
        "ml",
        "API Filtrate, Filtrate API, API FL, API Fluid Loss, Fluid Loss API, Fluid Loss,"
        "Filtration Volume, Filtrate Volume, Filtrate Loss, API Water Loss, Water Loss, API WL, WL,"
        "FL, API Filt, Filt, 滤失量, API滤失量, 失水, API失水",
        "mL",
    ),
}

# Columns that say when, where or whence, and hold no measurement.
LABELS = {
    "time": "DateTime, Timestamp, Date and Time, Date/Time Stamp, Rig Time, Local Time, Log Time,"
    "Sample Time, Time of Day, HH:MM:SS, TIM, DTIM, Time Index, DateTime Index, Elapsed Time,"
    "Elapsed, ETIM, Epoch, Unix Time, Seconds, 时间, 日期时间, 采集时间, 记录时间, t, index",
    "date": "YYYY/MM/DD, MM/DD/YYYY, DD/MM/YYYY, Report Date, Sample Date, Log Date, 日期",
    "well": "Well Name, Well ID, Well No, Wellbore, nameWell, 井号, 井名",
    "simulated": "",
}


def column_name(name: str, vocabulary: dict[str, Channel]) -> str:
    """The heading that we write for `name`: `pit_volume` gives `pit_volume_m3`."""
    suffix = vocabulary[name].suffix if name in vocabulary else ""
    return f"{name}_{suffix}" if suffix else name
