/* The soil protocol of shm/rut_writer.cpp and shm/soil.hpp, and the eviction of
 * runtime/soil/rut_pool.cpp.
 *
 * Two tiles compete for one slot, and a tile has one node. Two writers each deepen a tile, and may
 * stall or die anywhere, which Spin's interleavings cover. The pager completes and evicts tiles. It
 * may die after any store, and then starts again knowing only the segment and the file. A reader
 * asks for tile 1.
 *
 * No finished write is ever lost, no write lands in another tile, and an answer that is not flagged
 * is at least as deep as every write that had finished when the reader began.
 *
 * Memory is sequentially consistent here. Each WEAK_ variant must fail.
 */

#define MAX_EVICTIONS 2
#define MAX_CRASHES 1
#define FREE 0
#define LIVE 1
#define WIPING 2
#define HOLDS(k) (phase == LIVE && key == k)
#define MAX(a, b) (a > b -> a : b)

/* The slot. `phase`, `key`, `whole` and `closing` are one atomic word. */
byte phase, key, wipes, node;
bool whole, closing;
/* By tile: its home's bit for the slot, its filter, and its depth in the file. */
bool listed[3], filter[3];
byte file[3];
byte pinned[2];
/* By tile: the deepest write that has finished, and that has begun. Only assertions read them. */
byte finished[3], begun[3];

inline keep_open() {
#ifndef WEAK_NO_REOPENING
  if
  :: found && was_closing -> atomic { closing = false; found = HOLDS(k); was_closing = false }
  :: else
  fi;
#endif
  skip
}

active [2] proctype writer() {
  byte k, seen;
  bool found, was_closing, is_whole;
  if
  :: k = 1
  :: k = 2
  fi;
#ifndef WEAK_PIN_AFTER_LOOKUP
  pinned[_pid] = k;
#endif
  if
  :: listed[k] -> atomic { found = HOLDS(k); was_closing = closing }
  :: else
  fi;
#ifdef WEAK_PIN_AFTER_LOOKUP
  pinned[_pid] = k;
#endif
  keep_open();
  if
  :: !found ->
#ifdef WEAK_FILTER_BEFORE_CLAIM
    is_whole = !filter[k];
#endif
    atomic {
      if
      :: phase == FREE -> phase = LIVE; key = k
      :: else
      fi;
      found = HOLDS(k); was_closing = closing
    }
    keep_open();
    if
    :: found ->
#ifndef WEAK_FILTER_BEFORE_CLAIM
      is_whole = !filter[k];
#endif
      atomic { whole = whole || is_whole; is_whole = false }
      listed[k] = true
    :: else
    fi
  :: else
  fi;
  /* A writer that has found no slot reports UF_RUT_LOST. */
  do
  :: !found -> break
  :: else ->
    atomic { seen = node; begun[k] = MAX(begun[k], _pid + 1) }
    atomic {
      assert(HOLDS(k));
      if
      :: seen > _pid
#ifdef WEAK_PLAIN_STORE
      :: seen <= _pid -> node = _pid + 1
#else
      :: seen <= _pid && node == seen -> node = _pid + 1
#endif
      :: else -> goto again
      fi;
      finished[k] = MAX(finished[k], _pid + 1);
      found = false;
again:
      seen = 0
    }
  od;
  pinned[_pid] = 0
}

inline then_maybe_die() {
  if
  :: crashes < MAX_CRASHES -> crashes++; k = 0; depth = 0; goto start
  :: skip
  fi
}

active proctype pager() {
  byte crashes, evictions, k, depth;
start:
end:
  do
  :: atomic { phase == LIVE && !whole -> k = key }
    node = MAX(node, file[k]);
    atomic { whole = true; k = 0; then_maybe_die() }
  :: atomic {
      phase == LIVE && evictions < MAX_EVICTIONS -> evictions++; k = key; closing = true;
      then_maybe_die()
    }
    if
    :: pinned[0] == k -> goto start
    :: else
    fi;
    if
    :: pinned[1] == k -> goto start
    :: else
    fi;
    depth = node;
    atomic { file[k] = MAX(file[k], depth); depth = 0; then_maybe_die() }
#ifndef WEAK_FILTER_LAST
    atomic { filter[k] = true; then_maybe_die() }
#endif
    atomic {
      if
      :: closing -> phase = WIPING; closing = false; whole = false
      :: else
      fi;
      then_maybe_die()
    }
#ifdef WEAK_FILTER_LAST
    filter[k] = true;
#endif
    k = 0
  :: atomic { phase == WIPING -> listed[key] = false; then_maybe_die() }
    atomic { wipes++; then_maybe_die() }
    atomic { node = 0; then_maybe_die() }
    atomic { phase = FREE; key = 0 }
  od
}

active proctype reader() {
  byte least, sequence, depth;
  bool found, is_whole;
  atomic { least = finished[1]; found = listed[1] }
  if
  :: found ->
    sequence = wipes;
    atomic { found = HOLDS(1); is_whole = whole }
  :: else
  fi;
  if
  :: found ->
    depth = node;
#ifdef WEAK_NO_CHECK
    assert(!is_whole || (depth >= least && depth <= begun[1]))
#else
    assert(!is_whole || wipes != sequence || (depth >= least && depth <= begun[1]))
#endif
  :: else -> assert(filter[1] || least == 0)
  fi
}

active proctype no_rut_is_lost() {
  assert(MAX(file[1], (HOLDS(1) -> node : 0)) >= finished[1])
}
