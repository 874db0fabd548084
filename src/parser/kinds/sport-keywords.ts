import { createWordSet, normalizePhrase } from '../video/tokens.js';

/** Each competition's display name, followed by its other spellings. */
const COMPETITION_NAMES = `NBA, WNBA, NFL, Super Bowl, NHL, MLB, MLS, NWSL, CFL, AFL, NRL, KHL, IPL, NCAA, NCAAF, NCAAB, EuroLeague,
  Premier League=EPL=English Premier League=BPL, La Liga, Serie A, Bundesliga, Ligue 1, Eredivisie, Primeira Liga,
  Liga MX, A-League, EFL Championship, Scottish Premiership, FA Cup, Carabao Cup, Copa del Rey, Coppa Italia, DFB-Pokal,
  UEFA Champions League=UCL, Champions League, UEFA Europa League=UEL, Europa League, UEFA Conference League,
  UEFA Nations League, UEFA Euro, FIFA World Cup, FIFA Women's World Cup, FIFA Club World Cup, World Cup, Copa América,
  Copa Libertadores, AFCON, Formula 1=F1=Formula One, Formula 2=F2, Formula 3=F3, Formula E, MotoGP, Moto2, Moto3,
  WorldSBK=WSBK, IndyCar, NASCAR, WRC, WEC, IMSA, DTM, BTCC, Supercars=V8 Supercars, Dakar Rally, Isle of Man TT,
  Tour de France, Giro d'Italia, Vuelta a España=La Vuelta, Paris-Roubaix, Wimbledon, Roland Garros=French Open, US Open,
  Australian Open, ATP, WTA, Davis Cup, PGA Tour, PGA Championship, LPGA, LIV Golf, Ryder Cup, Six Nations, Super Rugby,
  Rugby World Cup, Cricket World Cup, T20 World Cup, The Ashes, Big Bash League, Olympics=Olympic Games,
  Summer Olympics, Winter Olympics, Paralympics, PDC, Boxing, UFC, Bellator, PFL, ONE Championship, Cage Warriors, KSW,
  BKFC, WWE, AEW, NJPW, TNA, ROH`;

export const COMPETITIONS: ReadonlyMap<string, string> = new Map(
  COMPETITION_NAMES.split(/,\s+/).flatMap((entry) => {
    const spellings = entry.split('=');
    return spellings.map((spelling) => [normalizePhrase(spelling), spellings[0] ?? spelling] as const);
  }),
);

/** These are also movie titles, or start them. */
export const TITLE_WORD_COMPETITIONS = new Set([
  'Formula 1',
  'Formula 2',
  'Formula 3',
  'Wimbledon',
  'Boxing',
  'The Ashes',
  'Supercars',
]);

/** Their events are named after them: `UFC 281`. */
export const FIGHT_PROMOTIONS = new Set(['UFC', 'Bellator', 'PFL', 'Cage Warriors', 'KSW', 'BKFC']);
export const WRESTLING_PROMOTIONS = new Set(['WWE', 'AEW', 'NJPW', 'TNA', 'ROH']);

/** Media servers list these as series. */
export const WEEKLY_SHOW =
  /\b(?:raw|smackdown|nxt|main event|dynamite|collision|rampage|dark|impact|superstars|countdown|embedded|tonight|today|total access|gameday|review|preview|show)\b/i;

/** A directory with one of these names contains competitions. */
export const SPORT_NAMES =
  createWordSet(`football soccer futbol fussball american-football basketball baseball hockey
  ice-hockey tennis golf cricket rugby cycling motorsport motorsports racing motor-racing mma boxing wrestling fighting
  combat-sports athletics snooker darts volleyball handball skiing swimming`);

/** The name of a competition that is not in `COMPETITIONS` has one of these words. */
export const COMPETITION_WORD =
  /(?:league|liga|ligue|serien|divisie|pokal)\b|\b(?:cup|copa|coupe|open|championships?|premiership|trophy|masters|football|soccer|rugby|cricket|tennis|hockey|basketball|baseball|snooker|darts)\b/i;

export const MATCHUP = /\S (?:vs?|versus|@) \S/i;

/** The sessions of one event, which are different recordings. */
export const SESSION =
  /\b(?:qualifying|quali(?:fication)?|race|sprint|shootout|practice|fp ?[1-4]|warm ?up|(?:early )?prelims|main card|highlights|(?:1st|2nd|first|second) half)\b/i;

export const EVENT_WORD =
  /\b(?:grand prix|gp|(?:semi|quarter)?[ -]?finals?|playoffs?|super ?bowl|world series|stanley cup|all[ -]star|fight night|ceremony|rally|[245]00|(?:round|r|stage|etape|game|week|day|matchday|test|leg) ?\d{1,2})\b/i;
