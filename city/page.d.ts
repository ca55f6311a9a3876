// The types of the page's JavaScript. First what the server sends, as docs/city.md has it.

type CityEvent = {
  id: string;
  time: string;
  inhabitant: string;
  session_id: string;
  project: string | null;
  agent: string | null;
  kind: string;
  tool: string | null;
  text: string;
  duration_s: number | null;
  building: string;
};
type Action = { tool: string | null; text: string; since: string | null; running: boolean };
type Inhabitant = {
  hidden?: boolean;
  id: string;
  session_id: string;
  parent_id: string | null;
  type: string | null;
  project: string | null;
  status: string;
  /** The status as the Sessions tab words it. */
  word?: string;
  client?: string;
  said?: string | null;
  held_for?: string | null;
  loops?: { tool: string; text: string; count: number }[];
  collisions?: { name: string; files: string[]; count: number }[];
  resumes_at?: string | null;
  since: string | null;
  building: string | null;
  action: Action | null;
  agent_id?: string | null;
  nickname?: string | null;
  task?: string | null;
  branch?: string | null;
  cost_usd?: number | null;
  context_tokens?: number | null;
  context_percent?: number | null;
  pane?: string | null;
  command?: string | null;
};
type Alert = {
  id: string;
  kind: string;
  what: string;
  where: string;
  how: string;
  since: string;
  session_id: string;
  project: string | null;
  name: string | null;
  pane: string | null;
  inhabitant: string;
  waits: boolean;
  asks: boolean;
};
type Building = {
  id: string;
  name: string;
  about: string;
  uses: number | null;
  level: number;
  next_level_at: number | null;
};
type Achievement = {
  id: string;
  name: string;
  rule: string;
  goal: number;
  progress: number;
  earned: boolean;
  earned_on: string | null;
};
type Budget = {
  title: string;
  used: number | null;
  amount: number | null;
  unit: string;
  tone: string;
  release: string | null;
  obstacle: string | null;
};
type State = {
  /** The inhabitants, with those that are hidden. */
  everyone: Inhabitant[];
  inhabitants: Inhabitant[];
  alerts: Alert[];
  failures: CityEvent[];
  events: CityEvent[];
  buildings: Building[];
  projects: { project: string; last_activity_at: string | null }[];
  days: string[];
  achievements: Achievement[] | null;
  today_usd: number | null;
  budgets: Budget[];
  forgot_at?: string | null;
  has_editor: boolean;
  utc_offsets: { since: string; offset_s: number }[];
  problem: string | null;
  limits: { profile: string; window: string; percent: number; resets_at: string | null; tone: string }[];
};
type Profile = {
  cost_usd?: number | null;
  title: string;
  started_at: string | null;
  prompts: number;
  events: number;
  actions: number;
  failures: number;
  waited_s: number;
  prompt: string | null;
  tools: { tool: string; count: number; duration_s: number | null }[];
  files: { path: string; kind: string }[];
  slowest: CityEvent[];
  timeline: CityEvent[];
  agents: { id: string; type: string }[];
};
type DayEvents = { date: string; time: string; total: number; events: CityEvent[]; firsts: CityEvent[] };
type Agents = { agents: { inhabitant: string; cost_usd: number | null; context_tokens: number | null }[] };
type WeekDay = { date: string; actions: number; cost_usd: number | null };
type Week = {
  days: WeekDay[];
  totals: { cost_usd: number | null };
  sessions: { key: string; title: string | null; cost_usd: number | null; last_activity_at: string | null }[];
};
type Told = { time: string; session_id: string; tool: string | null; text: string | null };
type CountedFile = { path: string; project: string | null; count: number };
type DayReport = {
  date: string;
  has_detail: boolean;
  sessions: number;
  prompts: number;
  actions: number;
  active_s: number;
  failures: number;
  waited_s: number;
  cost_usd: number | null;
  unattributed_usd: number | null;
  unpriced_models: string[];
  hours: Record<string, number>[];
  projects: { project: string | null; active_s: number }[];
  last_7_days: WeekDay[];
  most_edited: CountedFile[];
  most_read: CountedFile[];
  slowest: (Told & { duration_s: number })[];
  errors: (Told & { error: string | null })[];
  agents: { type: string; count: number }[];
  visits: Record<string, number>;
  markdown: string;
  text: string;
};
type Found = {
  has_more: boolean;
  results: { time: string; session_id: string; text: string; kind: string; who: string; project: string | null }[];
  searched: string | null;
};

// The page's own.

type Pen = import("./web/art/pixels.js").Pen;
type Child = Node | string | number | false | null | undefined | Child[];
/** `whose` is an inhabitant's id, or a project's path. With no day, it is today. */
type EventFilter = { day: string; whose: string; kind: string; search: string };
type Point = { x: number; y: number };
type Area = { left: number; top: number; right: number; bottom: number };
type Plot = Point & { width: number; height: number; yard: number };
type Mover = Point & { path: Point[]; facing: string };
type Look = { color: string; hat: number; seed: number; accessory: string };
type Walker = Mover & {
  who: Inhabitant;
  look: Look;
  place: string;
  slot: number;
  speed: number;
  said: string;
  saidAt: number;
};
type Built = { image: HTMLCanvasElement; lights: number[][] };
type Standing = Point & { image: HTMLCanvasElement; lights?: number[][]; glow?: number[] };
type Daylight = {
  top: string;
  foot: string;
  shade: string;
  gloom: number;
  arc: number;
  isDay: boolean;
  isLit: boolean;
  isRaining: boolean;
};
/** The city at one moment: now, or that of a replay. */
type Moment = { at: number; inhabitants: Inhabitant[]; failures: CityEvent[] };
type Frame = Moment & { view: Area; day: Daylight; time: number; elapsed: number; isCalm: boolean };
