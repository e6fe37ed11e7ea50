"""The words that exports use for headers, units and statuses.

No list is whole. A word that is absent must lead to a note or a refusal, never to a wrong number.
"""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    """What a header says that its column holds."""

    TIME = auto()
    SAMPLE_TIME = auto()
    ZONE = auto()
    TAG = auto()
    POINT = auto()
    PLACE = auto()
    COMPONENT = auto()
    ANALYSIS = auto()
    NAME = auto()
    PRODUCT = auto()
    VALUE = auto()
    RESULT = auto()
    QUALITY = auto()
    UNIT = auto()
    DESCRIPTION = auto()
    SAMPLE_ID = auto()
    REMARK = auto()


_TIME = (
    "time|date|stamp|datum|zeit|uhrzeit|stempel|fecha|hora|heure|horodatage|data|ora|tijd|tid|dato|czas|"
    "tiempo|tarih|saat|дата|время|时间|時間|日期|日時|日付|時刻|时刻|시간|날짜|일시"
)
# These repeat in a pattern, so none may be a run of the others: a match that fails would try every way to part it.
_TIME_FILLER = "and|und|of|day|local|utc|gmt|string|excel|serial|unix|epoch|iso|ms|s|sec|seconds|t|e|y|\\d"
_SAMPLED = (
    "sampl(e|ed|ing)|collect(ed|ion)?|taken|drawn?|proben?(nahme)?|entnahme|muestreo|prelevement|采样|取样"
)
_RESULTED = "result|approv|authori[sz]|releas|review|validat|ergebnis|freigabe|befund|审核"
_LATER = (
    f"{_RESULTED}|report|complet|enter|entry|analy[sz]|tested|testdate|testtime|receiv|recd|log(in|ged)|modif|"
    "updat|chang|creat|export|print|insert|due|eingang|报告|分析"
)
_QUALITY = "quality|qual|status|state|qualitat|qualite|calidad|qualidade|estado|statut|stato|качество|статус|质量|状态"
_VALUE = "value|val|wert|valeur|valor|valore|waarde|verdi|varde|wartosc|значение|值|数值|値|값"

# Each pattern is matched against a whole header, folded. The first match counts.
_HEADERS = {
    Role.TIME: f"({_TIME_FILLER})*({_TIME})({_TIME}|{_TIME_FILLER})*|ts|dt|epoch(ms|s)?|unix|utc|iptrendtime",
    Role.SAMPLE_TIME: f"({_TIME})*(of|de)?({_SAMPLED})(({_TIME})+(utc|local)?|at|on)|sampled|collected|taken|"
    f"({_TIME})+(of|de)?({_SAMPLED})|probenahme",
    Role.ZONE: "timezone(name|id|offset)?|tz(cd|offset)?|(utc|gmt)offset|zeitzone",
    Role.TAG: "(pi|history|source)?tag(name|path|id|index|no)?|var(name|iable(name|nname)?)|point(name|id)|"
    "pipoint|datasource|value(id|name)|fqn|itemid|nodeid|signal(name)?|位号|标签|тег",
    Role.POINT: "sampl(e|ing)(point|pt|location|source)(name|id|code)?|proben?(nahme)?(stelle|punkt|ort)|"
    "entnahmestelle|puntodemuestreo|pointdeprelevement|采样点|取样点",
    Role.PLACE: "point|location(name|code|id)?|stream(name|code|id)?|messstelle|monsterpunt|(process|plant)unit",
    Role.COMPONENT: "(component|parameter|param|analyte|property|determinand|characteristic)(name|code|id)?|"
    "resultname|reportedname|komponente|merkmal|messgro(ss|ß)e|parametr[eo]?|componente|(分析|检测)?项目|组分",
    Role.ANALYSIS: "(analysis|test)(name|code)?|analyse|analisis|prufung|ensayo",
    Role.NAME: "name|item|path|sensor(name|id)?|channel|metric|measurement|attribute|series|nom|"
    "nombre|nome|名称",
    Role.PRODUCT: "produ[ck]t(name)?|material",
    Role.VALUE: f"(tag|var|v|int|float|double|real|num|numeric|raw|mess|process|iptrend|ip|measured)?({_VALUE})y?|"
    "reading",
    Role.RESULT: "(final|reported|numeric|formatted|test|lab|raw|text)?(result|entry)(value|text|numeric)?|"
    "(final|reported|formatted)value|(mess)?ergebnis|resultaa?t|resultado|risultato|wynik|результат|(分析|检测)?结果",
    Role.QUALITY: f"(opc|data|tag|value|result|sample|test|iptrendq?|q)?({_QUALITY})(code|detail|flag|text)?|"
    r"validity|confidence|conf|dataintegrity|questionable|(is)?(good|valid|reportable)|cancell?ed|sts\d+|q|flags?",
    Role.UNIT: "(eng|engineering|result|reported)?units?(ofmeasure(ment)?)?|uom|eu|(mass)?einheit|unite|"
    "unidade?|unita|eenheid|enhet|jednostka|单位|単位|едизм",
    Role.DESCRIPTION: "(tag)?desc(r|ription|riptor)?|beschreibung|bezeichnung|descripcion|描述|описание",
    Role.SAMPLE_ID: "(sample|lab|lims|result|text|record|row|proben?)?(id|no|nr|num|number|nummer)|sample|index|"
    "replicate|样[品本]编号",
    Role.REMARK: "comments?|remarks?|notes?|shift|schicht|operator|analyst|user|batch|lot|grade|method|"
    "bemerkung|kommentar|(lower|upper|min|max|low|high)?(spec|limit)(ification)?(min|max|low|high)?|lsl|usl",
}
_COMPILED = {role: re.compile(pattern) for role, pattern in _HEADERS.items()}

TIME_ROLES = (Role.TIME, Role.SAMPLE_TIME)
VALUE_ROLES = (Role.RESULT, Role.VALUE)
LAB_ROLES = (Role.POINT, Role.COMPONENT, Role.ANALYSIS, Role.RESULT, Role.SAMPLE_TIME)
TIME_WORD = re.compile(_TIME)
SAMPLED_WORD = re.compile(_SAMPLED)
RESULTED_WORD = re.compile(_RESULTED)
LATER_WORD = re.compile(_LATER)
_QUALITY_SUFFIX = re.compile(f"(?P<stem>.+?)(opc)?({_QUALITY}|q|sts|flag)(code)?")
_QUALITY_PREFIX = re.compile("(opc)?(quality|qualitat|status)(code)?(of)?(?P<stem>.+)")
VALUE_SUFFIX = re.compile(f"({_VALUE}|pv)y?$")

# These are matched against folded cells.
GOOD_STATUS = re.compile(
    "good.*|ok|okay|g|valid|normal|gut|gultig|bon|bonne|buen[oa]|bo[ma]|buon[oa]|goed|хорош.*|норма|好|良好|正常"
)
BAD_STATUS = re.compile(
    ".*(bad|fail|error|timeout|uncertain|questionable|suspect|doubtful|invalid|stale|nodata|nogood|notgood|"
    "notconnect|outofserv|scanoff|shutdown|intfshut|ptcreated|schlecht|fehler|ungultig|unsicher|mauvais|"
    "плох|ошибк|坏|故障|异常).*|mal[oa]|na|nan|null|none"
)
CANCELLED = re.compile(
    ".*(cancel|reject|void|invalid|delet|supersed|withdrawn|discard|abort|storn|verworfen|abgelehnt|ungultig|annul|"
    "anul[ao]|rechaz|rejei?t|refus|scartat|vervall|makuler|iptal|отмен|аннул|取消|作废|撤销|無効|취소).*|x|r|canc|cxl|rej"
)
STANDING = re.compile(
    "(approv|authori[sz]|releas|final|complet|valid|verif|review|accept|report|publish|enter|done|closed|pass|fail|"
    "(in|on|off|out|outof|within)spec|oos|high|low|warn|alarm|pending|open|inprog|incomplet|unreceiv|receiv|log|"
    "amend|correct|schedul|a?wait|not(enter|start|test|sampl)|nosampl|"
    "freigeg|fertig|abgeschl|offen|termin|aprob|aprov|liber|godk|утвержд|合格|不合格|已审核|完成|承認).*|.?"
)
"""A lab status that does not withdraw the result. One that failed its specification is a true result."""
STATES = {
    **dict.fromkeys(("true", "on", "open", "running", "yes", "wahr", "ein", "vrai"), 1.0),
    **dict.fromkeys(("false", "off", "closed", "stopped", "no", "falsch", "aus", "faux"), 0.0),
}
RULE = r"[-=_+*~|: ]+"
SUMMARY = (
    r"(?i)^((grand |sub-? ?|daily )?totals?|sum(me|mary)?|average|avg|mean|median|min(imum)?|max(imum)?|count|"
    r"std\.? ?(dev\w*)?|standard deviation|gesamt|mittelwert|moyenne|promedio|итого|среднее|合计|总计|平均值?)"
    r"\b[\p{L} .:()]*$"
)

_BASE_UNIT = (
    r"[%‰]|°[cfk]?|deg(rees?)? ?[cfk]?|[cfk]|[kmh]?pa[ag]?|m?bar[ag]?|psi[agd]?|atm|torr|(mm|in) ?(hg|h2o|wc)|"
    r"[kmμun]?g|t|tonn?e?s?|k?lbs?|[kmμcn]?m[23]?|[ns]m3|[mk]?l|k?bbl|[km]?bpd|gpm|gal|m*scf[hdm]?|ft[23]?|"
    r"k?mol|[km]?wh?|[km]?[va]|[kmg]j|j|kcal|(mm)?btu|hz|rpm|pp[mb][wv]?|wt|vol|pct|percent|cst|cp|api|ph|ntu|"
    r"[mμu]?s|sec|min|hr?|d|day|tph|-"
)
_UNIT = re.compile(
    rf"[\[(]?({_BASE_UNIT})([ /*·.]{{1,3}}({_BASE_UNIT})|%|(?<=%)[a-z/]{{1,4}}){{0,3}}( ?\([ag]\))?[\])]?"
)


@lru_cache(maxsize=2**15)
def folded(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:100]).casefold()))
    return unicodedata.normalize("NFC", letters)


@lru_cache(maxsize=2**15)
def role_of(header: str) -> Role | None:
    """A bracket after the name, such as a unit or a date format, is ignored."""
    key = folded(without_bracket(header))[:40]
    return next((role for role, pattern in _COMPILED.items() if pattern.fullmatch(key)), None)


def quality_stem(header: str) -> str | None:
    """The tag, folded, in a header such as `TI101 Quality` or `Status of TI101`."""
    found = _QUALITY_SUFFIX.fullmatch(folded(header)) or _QUALITY_PREFIX.fullmatch(folded(header))
    return found["stem"] if found else None


def without_bracket(header: str) -> str:
    return re.sub(r"(?<=\w) ?[\[(].*", "", header[:100])


def unit_key(text: str) -> str:
    """The same for spellings of one unit, such as kPa and KPA, or °C and deg C."""
    return re.sub(r"[\s\[\]]|\.$|°|deg(rees?)?", "", unicodedata.normalize("NFKC", text).casefold())


def units_differ(one: str | None, other: str | None) -> bool:
    """An unknown unit agrees with any."""
    return bool(one and other and unit_key(one) != unit_key(other))


def is_unit(text: str) -> bool:
    return len(text) < 25 and bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text).casefold()))


def is_tag_like(text: str) -> bool:
    """Whether it is written like an instrument tag: TI101, 21-FC-004.PV, feed_rate."""
    return bool(re.fullmatch(r"(?=.*[A-Za-z])(?=.*[\d_.:])[!-~]{3,200}", text)) and not is_unit(text)


def is_status(text: str) -> bool:
    """Whether it is a known way to say that there is no value."""
    key = folded(text)
    return (
        not key
        or key in ("inf", "infinity", "div0", "missing")
        or (len(key) < 40 and bool(BAD_STATUS.fullmatch(key)))
    )
