/**
 * Makes `work` run one at a time. Calls that come while it is busy become one more run, so the last
 * run always sees the newest state.
 */
export function latest(work: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let busy = false;
  let wanted = false;
  const drain = async (): Promise<void> => {
    busy = true;
    while (wanted) {
      wanted = false;
      await work().catch(onError);
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) void drain();
  };
}
