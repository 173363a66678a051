package cache

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"
)

func TestWriteInDoubtDoesNotKeepADroppedCacheInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dropped := NewStage("https://example.com", Options{})
		dropped.invalidateLater(t.Context(), firstDoubt)
		entries := weak.Make(dropped.shelf)
		runtime.GC()
		if entries.Value() != nil {
			t.Error("the cache is still in memory")
		}
		time.Sleep(2 * firstDoubt) // the timer finds it gone
	})
}

func TestWriteInDoubtStillInvalidatesTheUsersStoreOfADroppedCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := NewMemoryStore(0)
		dropped := NewStage("https://example.com", Options{Store: store})
		lookup := Lookup{Key: "key", Scopes: dropped.defaultScopes}
		before, _ := store.Get(t.Context(), lookup)
		dropped.invalidateLater(t.Context(), firstDoubt)
		runtime.GC()
		time.Sleep(2 * firstDoubt)
		if after, err := store.Get(t.Context(), lookup); err != nil || after.Generation == before.Generation {
			t.Errorf("the generation is still %q (%v)", before.Generation, err)
		}
	})
}
