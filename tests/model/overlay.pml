/* The publication of shm/overlay_writer.cpp, and the reader of runtime/query/overlay_query.cpp.
 *
 * The writer publishes overlays, some of them empty. It may die after any store, and then starts
 * again knowing only what is in shared memory, perhaps with another event for the same serial. The
 * reader takes two words from a buffer, tries twice, and remembers what it read for as long as the
 * published stamp stays. Readers write nothing, so one stands for all.
 *
 * Memory is sequentially consistent here; the WEAK_*_FENCE variants make the reorderings that the
 * two fences forbid. Each WEAK_ variant must fail.
 */

#define MAX_SERIAL 4
#define MAX_CRASHES 2
#define ACTIVE 8
#define SERIAL(s) (s % ACTIVE)
#define BUFFER(s) (s % 2)

byte published, stamp[2], first[2], second[2];
/* What each serial really published. Only the assertions read it. */
byte truth[MAX_SERIAL + 1];

inline store(word, value) {
  atomic {
    word = value;
    if
    :: crashes < MAX_CRASHES -> crashes++; goto start
    :: skip
    fi
  }
}

active proctype writer() {
  byte crashes, next, content, b;
start:
end:
  do
  :: SERIAL(published) < MAX_SERIAL ->
    atomic { next = SERIAL(published) + 1; content = 4 * next + crashes; b = BUFFER(next) }
    if
    :: store(published, next)
    :: truth[next] = content;
#ifdef WEAK_PUBLISH_FIRST
      store(published, next + ACTIVE);
      store(stamp[b], next + ACTIVE);
      store(first[b], content);
      store(second[b], content)
#else
#if defined(WEAK_WRITER_FENCE)
      store(first[b], content);
      store(stamp[b], 0);
#elif defined(WEAK_STAMP_NOT_CLEARED)
      store(first[b], content);
#else
      store(stamp[b], 0);
      store(first[b], content);
#endif
      store(second[b], content);
      store(stamp[b], next + ACTIVE);
      store(published, next + ACTIVE)
#endif
    fi
  od
}

active proctype reader() {
  byte seen, attempt, a, b, known_stamp, known;
  bool held;
end:
  do
  :: attempt = 0;
    do
    :: attempt == 2 -> break
    :: else ->
      seen = published;
      if
      :: seen < ACTIVE -> break
#ifdef WEAK_MEMORY_OUTLIVES_STAMP
      :: seen >= ACTIVE && known_stamp != 0 ->
#else
      :: seen >= ACTIVE && known_stamp == seen ->
#endif
        assert(known == truth[SERIAL(seen)]);
        break
      :: else ->
        a = first[BUFFER(seen)];
#if defined(WEAK_READER_FENCE)
        held = stamp[BUFFER(seen)] == seen;
        b = second[BUFFER(seen)];
#elif defined(WEAK_NO_CHECK)
        b = second[BUFFER(seen)];
        held = true;
#else
        b = second[BUFFER(seen)];
        held = stamp[BUFFER(seen)] == seen;
#endif
        if
        :: held ->
          atomic {
            assert(a == truth[SERIAL(seen)] && b == a);
            known_stamp = seen; known = a; a = 0; b = 0
          }
          break
        :: else ->
          atomic {
            /* A reader gives up only a buffer that is no longer the published one. */
            assert(SERIAL(published) > SERIAL(seen));
            attempt++; a = 0; b = 0
          }
        fi
      fi
    od
  od
}
