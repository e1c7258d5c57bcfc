/* The slot protocol of shm/slots.hpp and shm/slot_writer.cpp.
 *
 * One loader publishes and evicts any pages in any order. It may die after any store, also while it
 * repairs, and then starts again knowing only what is in shared memory. One reader finds a page,
 * reads its chain, and comes back later with the slot and sequence that it remembered. Readers
 * write nothing, so one stands for all.
 *
 * Memory is sequentially consistent here; the fences make it so where it matters, and the two
 * WEAK_*_FENCE variants make the reorderings that those fences forbid. Each WEAK_ variant must fail.
 */

#define SLOTS 3
#define NO_SLOT SLOTS
#define NO_KEY 0
#define ENTRIES 2
#define MAX_SHEETS 2
#define MAX_PUBLISHES 3
#define MAX_CRASHES 2

/* Page 2 is a chain. A key has one probe, and pages 1 and 2 push each other out of theirs. */
#define SHEETS_OF(k) (k == 2 -> 2 : 1)
#define PROBE(k) (k == 3 -> 1 : 0)
#define CONTENT(k, sheet) (2 * k + sheet)

byte sequence[SLOTS], key[SLOTS], next[SLOTS], posts[SLOTS];
byte entry[ENTRIES] = NO_SLOT;

#define IS_RESIDENT(k) (key[0] == k || key[1] == k || key[2] == k)

inline choose_key(k) {
  if :: k = 1 :: k = 2 :: k = 3 fi
}

/* ---- The loader ---- */

inline store(word, value) {
  atomic {
    word = value;
    if
    :: crashes < MAX_CRASHES -> crashes++; goto start
    :: skip
    fi
  }
}

inline advance(s) {
  store(sequence[s], sequence[s] + 1)
}

inline mark_chain(s, state) {
  used[s] = state;
  if :: next[s] != NO_SLOT -> used[next[s]] = state :: else fi
}

inline evict() {
  probe = PROBE(key[victim]);
#ifdef WEAK_EVICTION_KEEPS_SEQUENCE
  store(key[victim], NO_KEY);
#else
  advance(victim);
  store(key[victim], NO_KEY);
  advance(victim);
#endif
  store(entry[probe], NO_SLOT);
  d_step { mark_chain(victim, false); victim = 0; probe = 0 }
}

inline fill() {
  store(posts[head], CONTENT(page, 0));
  store(next[head], tail);
  if
  :: tail != NO_SLOT -> store(posts[tail], CONTENT(page, 1)); store(next[tail], NO_SLOT)
  :: else
  fi
}

inline enter_in_table() {
  if :: atomic { entry[PROBE(page)] != NO_SLOT -> victim = entry[PROBE(page)] } evict() :: else fi;
  store(entry[PROBE(page)], head)
}

inline take_free(s) {
  s = (!used[0] -> 0 : (!used[1] -> 1 : 2));
  used[s] = true
}

/* Nothing orders the stores between open() and close(), so the key and the entry are shown before
 * the sheets: the worst that a reader or a repair could see. */
inline publish() {
  advance(head);
  store(key[head], page);
#if defined(WEAK_ENTRY_AFTER_CLOSE)
  fill();
  advance(head);
  enter_in_table()
#elif defined(WEAK_WRITER_FENCE)
  enter_in_table();
  advance(head);
  fill()
#else
  enter_in_table();
  fill();
  advance(head)
#endif
}

inline repair_slot(s) {
  if
  :: sequence[s] % 2 == 1 ->
#if defined(WEAK_REPAIR_CLOSES_FIRST)
    advance(s);
    store(key[s], NO_KEY)
#elif defined(WEAK_REPAIR_RESETS_SEQUENCE)
    store(key[s], NO_KEY);
    store(sequence[s], 0)
#elif defined(WEAK_REPAIR_KEEPS_KEY)
    advance(s)
#else
    store(key[s], NO_KEY);
    advance(s)
#endif
  :: else
  fi
}

inline repair_entry(e) {
#ifdef WEAK_REPAIR_LEAVES_ENTRIES
  skip
#else
  if
  :: entry[e] != NO_SLOT && key[entry[e]] == NO_KEY -> store(entry[e], NO_SLOT)
  :: else
  fi
#endif
}

inline keep_if_whole(s) {
#ifdef WEAK_REPAIR_FORGETS_CHAINS
  used[s] = (key[s] != NO_KEY)
#else
  if :: key[s] != NO_KEY -> mark_chain(s, true) :: else fi
#endif
}

/* Between operations every page can be found, and no entry is wasted. */
#define IS_SOUND(s) (sequence[s] % 2 == 0 && (key[s] == NO_KEY || entry[PROBE(key[s])] == s))
#define IS_USEFUL(e) (entry[e] == NO_SLOT || key[entry[e]] != NO_KEY)
#define IS_TIDY (IS_SOUND(0) && IS_SOUND(1) && IS_SOUND(2) && IS_USEFUL(0) && IS_USEFUL(1))

active proctype loader() {
  byte crashes, publishes;
  byte page, head, tail, victim, probe;
  bool used[SLOTS];

start:
  atomic {
    page = 0; head = 0; tail = 0; victim = 0; probe = 0;
    used[0] = false; used[1] = false; used[2] = false
  }
  repair_slot(0); repair_slot(1); repair_slot(2);
  d_step { keep_if_whole(0); keep_if_whole(1); keep_if_whole(2) }
  repair_entry(0); repair_entry(1);

  do
  :: d_step { assert(IS_TIDY); page = 0; head = 0; tail = 0; victim = 0 }
end_idle:
    if
    :: atomic {
         if
         :: key[0] != NO_KEY -> victim = 0
         :: key[1] != NO_KEY -> victim = 1
         :: key[2] != NO_KEY -> victim = 2
         fi
       }
       evict()
    :: atomic {
         publishes < MAX_PUBLISHES -> choose_key(page);
end_no_room:
         !IS_RESIDENT(page) && used[0] + used[1] + used[2] + SHEETS_OF(page) <= SLOTS;
         publishes++;
         take_free(head);
         if :: SHEETS_OF(page) == 2 -> take_free(tail) :: else -> tail = NO_SLOT fi
       }
       publish()
    fi
  od
}

/* ---- The reader ---- */

/* SlotTable::find(). */
inline find() {
  slot = entry[PROBE(wanted)];
  if
  :: slot != NO_SLOT ->
    seen = sequence[slot];
    if
#if defined(WEAK_READER_TRUSTS_ENTRY)
    :: seen % 2 == 0 -> goto read
#elif defined(WEAK_READER_TAKES_ODD)
    :: key[slot] == wanted -> goto read
#else
    :: key[slot] == wanted && seen % 2 == 0 -> goto read
#endif
    :: else
    fi
  :: else
  fi
}

active proctype reader() {
  byte wanted, slot, seen, link, sheet;
  bool right;

  choose_key(wanted);
  find();
  goto done; /* The summary answers. */

read: /* for_each_sheet(), then is_unchanged(). */
#ifdef WEAK_READER_FENCE
  if :: sequence[slot] != seen -> goto done :: else fi;
#endif
  atomic { link = slot; sheet = 0; right = true }
  do
  :: sheet < MAX_SHEETS && link != NO_SLOT ->
    right = right && posts[link] == CONTENT(wanted, sheet);
    d_step { link = next[link]; sheet++ }
  :: else -> break
  od;
#ifndef WEAK_READER_FENCE
  if :: sequence[slot] != seen -> goto done :: else fi;
#endif
  assert(right && sheet == SHEETS_OF(wanted));
  goto read; /* A later query uses the cursor's window. */

done:
  atomic { slot = 0; seen = 0; link = 0; sheet = 0; right = false }
}
