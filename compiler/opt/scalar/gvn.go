package scalar

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// GVN is EarlyCSE that also uses the equalities that branches and assumes establish, and that replaces
// a partly redundant load by a phi. To branch on undef is UB, so values that compared equal are
// one defined integer. Equal pointers may differ in provenance, so only null replaces a pointer.
var GVN = &pass.Pass{Stage: gvn, OnFunc: runGVN}

var (
	gvn         = door.NewStage("gvn", "numbers values globally and removes redundant loads")
	gvnRewrites = newCSERewrites(gvn)
	gvnEquality = gvn.Rewrite("equality")
	gvnLoadPhi  = gvn.Rewrite("load-phi")
)

type numberer struct {
	*eliminator
	equals []equality // by value ID
}

// An equality gives a better name for a value, in the blocks that scope dominates.
type equality struct {
	better *ir.Value
	scope  *ir.Block
}

func runGVN(c *pass.Context) {
	n := numberer{newEliminator(c, gvnRewrites), make([]equality, c.Func.NumValues())}
	var loads []*ir.Value
	for _, b := range n.dom.Preorder() {
		n.enter(b)
		for v := range b.All() {
			if v.Op != ir.OpPhi {
				n.substitute(v)
			}
			if n.visit(v); v.Op == ir.OpLoad && v.IsSimpleAccess() {
				loads = append(loads, v)
			} else if v.Intrinsic() == ir.Assume {
				n.learn(v.Args[1], true, b, maxLearnDepth)
			}
		}
	}
	for _, load := range loads {
		if source := n.memory().FindJoined(load); source != nil && c.Allows(gvnLoadPhi) {
			n.loads.Replace(source)
		}
	}
}

const maxLearnDepth = 3

// enter learns from the only edge into b.
func (n *numberer) enter(b *ir.Block) {
	const maxCases = 256
	if len(b.Preds) != 1 {
		return
	}
	switch t := b.Preds[0].Last; {
	case edit.IsCondBr(t):
		n.learn(t.Args[0], t.Blocks[0] == b, b, maxLearnDepth)
	case t.Op == ir.OpSwitch && len(t.Args) <= maxCases:
		for i := 1; i < len(t.Args); i++ {
			if t.Blocks[i] == b {
				n.equate(t.Args[0], t.Args[i], b)
			}
		}
	}
}

func (n *numberer) learn(cond *ir.Value, truth bool, scope *ir.Block, depth int) {
	n.equate(cond, ir.Bool(truth), scope)
	switch op, x, y := analysis.Logic(cond); {
	case cond.Op == ir.OpICmp && cond.Pred.IsEquality() && (cond.Pred == ir.EQ) == truth:
		x, y = cond.Args[0], cond.Args[1]
		if x.IsConst() || y.IsInstr() && n.dom.Available(x, y) {
			x, y = y, x
		}
		if x.Type.IsInt() && (!y.IsConst() || y.Op == ir.OpInt) || y.IsZero() && !n.values.NullIsValid(y.Type) {
			n.equate(x, y, scope)
		}
	case depth > 0 && analysis.BothFollow(op, truth):
		n.learn(x, truth, scope, depth-1)
		n.learn(y, truth, scope, depth-1)
	}
}

func (n *numberer) equate(v, better *ir.Value, scope *ir.Block) {
	if !v.IsConst() && v != better && v.ID < len(n.equals) {
		n.equals[v.ID] = equality{better, scope}
	}
}

func (n *numberer) substitute(v *ir.Value) {
	for i, arg := range v.Args {
		if arg.IsConst() || arg.ID >= len(n.equals) {
			continue
		}
		if e := n.equals[arg.ID]; e.better != nil && n.dom.Dominates(e.scope, v.Block) && !alias.IsLifetimeMarker(v) && n.Allows(gvnEquality) {
			v.SetArg(i, e.better)
			n.values.Forget()
		}
	}
}
