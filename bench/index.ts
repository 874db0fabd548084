// `npm run bench [-- NAME[=SIZE,SIZE]...]` runs the named benchmarks, or all of them. It needs root and an idle machine.
// Set MIDFS_CHECKOUT to run the command line of another built checkout, for a baseline.

const BENCHMARKS: Record<string, (sizes?: number[]) => Promise<unknown>> = {
  mount: async (sizes) => (await import('./mount-reads.ts')).benchReads(sizes?.[0]),
  rar: async (sizes) => (await import('./rar.ts')).benchRar(...(sizes ?? [])),
  walk: async (sizes) => (await import('./mount-walk.ts')).benchWalk(...(sizes ?? [])),
  refresh: async (sizes) => (await import('./refresh.ts')).benchRefresh(...(sizes ?? [])),
  scan: async () => (await import('./scan.ts')).benchScan(),
  hash: async () => (await import('./hash.ts')).benchHash(),
  analysis: async () => (await import('./analysis.ts')).benchAnalysis(),
  naming: async () => (await import('./naming.ts')).benchNaming(),
  start: async () => (await import('./scale.ts')).benchStart(),
  http: async () => (await import('./http.ts')).benchHttp(),
  cluster: async (sizes) => (await import('./cluster.ts')).benchCluster(sizes?.[0]),
  restart: async () => (await import('./soak.ts')).benchRestart(),
  upgrade: async (sizes) => (await import('./soak.ts')).benchUpgrade(sizes?.[0]),
  soak: async () => (await import('./soak.ts')).benchSoak(),
  views: async (sizes) => (await import('./views.ts')).benchViews(sizes?.[0]),
  shapes: async (sizes) => (await import('./scale.ts')).benchShapes(sizes),
  scale: async (sizes) => (await import('./scale.ts')).benchScale(sizes),
};

const args = process.argv.slice(2);
for (const argument of args.length > 0 ? args : Object.keys(BENCHMARKS)) {
  const [name = '', sizes] = argument.split('=');
  const benchmark = BENCHMARKS[name];
  if (!benchmark)
    throw new Error(`unknown benchmark "${name}"; choose from ${Object.keys(BENCHMARKS).join(', ')}`);
  console.log(`\n== ${name}`);
  await benchmark(sizes?.split(',').map(Number));
}
