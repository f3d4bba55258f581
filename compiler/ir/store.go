package ir

import "misfold/compiler/ir/slab"

// store is the memory of one module's globals, blocks and instructions.
type store struct {
	values     slab.Slab[Value]
	globals    slab.Slab[addressed]
	blocks     slab.Slab[Block]
	valueLists slab.Slab[*Value]
	blockLists slab.Slab[*Block]
}

var (
	valuePool     = slab.Pool[Value]{Chunk: 32}
	globalPool    = slab.Pool[addressed]{Chunk: 8}
	blockPool     = slab.Pool[Block]{Chunk: 16}
	valueListPool = slab.Pool[*Value]{Chunk: 256}
	blockListPool = slab.Pool[*Block]{Chunk: 128}
)

func (s *store) newValue() *Value         { return s.values.New(&valuePool) }
func (s *store) newGlobal() *addressed    { return s.globals.New(&globalPool) }
func (s *store) newBlock() *Block         { return s.blocks.New(&blockPool) }
func (s *store) valueList(n int) []*Value { return s.valueLists.Take(&valueListPool, n) }
func (s *store) blockList(n int) []*Block { return s.blockLists.Take(&blockListPool, n) }

// List is room for n values, which lasts as long as the module.
func (m *Module) List(n int) []*Value { return m.store.valueList(n) }

// Release lets other modules have the memory of m. It is never needed, but saves time where modules
// come and go by the thousand. No global, block or instruction that m ever had may be used afterwards.
func (m *Module) Release() {
	m.store.values.Release()
	m.store.globals.Release()
	m.store.blocks.Release()
	m.store.valueLists.Release()
	m.store.blockLists.Release()
	*m = Module{}
}
