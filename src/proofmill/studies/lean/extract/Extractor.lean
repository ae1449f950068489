import Lean

/-!
# Proofmill's extractor

    extractor FILE MODULE_NAME OWN_LIBRARIES OUTPUT_PATH [-Dname=value ...]

Checks `FILE` one command at a time and writes its declarations as JSON, which `trace.py` reads.
`OWN_LIBRARIES` is a search path that holds the built modules of the file's own project.
Positions are byte offsets into the text without its BOM and with LF line ends.

Lean's info trees record all that ran, macro expansions and failed attempts included. So they
are only indexed here: the steps come from the parsed syntax, which holds just what was written.

This file is compiled with the user's toolchain. Syntax kinds and options are therefore named by
unchecked literals, and the string and position types, which Lean has reworked, are never named.
-/

open Lean Elab

namespace Proofmill

/-! ## Syntax -/

structure Span where
  start : Nat
  stop : Nat
  deriving BEq, Hashable, Inhabited

instance : ToJson Span := ⟨fun span => toJson #[span.start, span.stop]⟩

def Span.contains (span : Span) (position : Nat) : Bool :=
  span.start ≤ position && position < span.stop

/-- Where `stx` is. With `written`, syntax that a macro made has no place. -/
def span? (stx : Syntax) (written := true) : Option Span := do
  return ⟨(← stx.getPos? written).byteIdx, (← stx.getTailPos? written).byteIdx⟩

def keyword (stx : Syntax) : String :=
  match stx.find? Syntax.isAtom with
  | some (.atom _ ".") => "·"
  | some (.atom _ word) => word
  | _ => ""

def isTacticKind (stx : Syntax) (kinds : List Name) : Bool :=
  kinds.any fun kind => stx.isOfKind (`Lean.Parser.Tactic ++ kind)

def isSequence (stx : Syntax) : Bool := stx.isOfKind `Lean.Parser.Tactic.tacticSeq

def isBy (stx : Syntax) : Bool := stx.isOfKind `Lean.Parser.Term.byTactic

/-- Tactics that only arrange other tactics. What they run are the steps. -/
def isCombinator (stx : Syntax) : Bool :=
  isTacticKind stx [`orelse] || stx[1].getAtomVal == "<;>" ||
    ["(", "map_tacs", "first", "try", "solve", "repeat", "repeat'", "repeat1'", "iterate",
      "all_goals", "any_goals", "focus", "classical", "open", "set_option", "unhygienic",
      "with_reducible", "with_reducible_and_instances", "with_unfolding_all"
    ].contains stx[0].getAtomVal

/-- The leading keyword. A `let` or `have` with a pattern does what `obtain` does. -/
def tacticKind (stx : Syntax) : String :=
  let destructures (part : Syntax) :=
    part[0].isOfKind `Lean.Parser.Term.letPatDecl && !part[0][0].isOfKind `Lean.Parser.Term.hole
  if stx.getArgs.any destructures then "obtain" else keyword stx

/-! ## What a constant is made of -/

def userName (name : Name) : Name := (privateToUserName? name).getD name

def moduleOf (env : Environment) (name : Name) : Name :=
  (env.getModuleIdxFor? name).elim env.mainModule (env.header.moduleNames[·.toNat]!)

def isImported (env : Environment) (name : Name) : Bool := (env.getModuleIdxFor? name).isSome

/-- For each imported module, whether it is one of the file's own project. -/
structure Project where
  modules : Array Bool

def Project.owns (project : Project) (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).all (project.modules[·.toNat]!)

def partsOf (info : ConstantInfo) : Array Name :=
  info.type.getUsedConstants ++ match info with
    | .inductInfo type => type.ctors.toArray
    | _ => (info.value? (allowOpaque := true)).elim #[] Expr.getUsedConstants

/-- `names` without repeats, where each that `opens` is replaced by its parts, and so on. -/
def lookThrough (names : Array Name) (opens : Name → MetaM Bool) : MetaM (Array Name) := do
  let mut pending := names.reverse
  let mut seen : NameSet := {}
  let mut reached := #[]
  repeat
    let some name := pending.back? | break
    pending := pending.pop
    if seen.contains name then continue
    seen := seen.insert name
    let some info := (← getEnv).find? name | continue
    if ← opens name then
      -- A `module` hides the proof of an auxiliary lemma, which is named after its origin.
      let hidden := info matches .axiomInfo _
      pending := pending ++ (if hidden then #[name.getPrefix] else #[]) ++ (partsOf info).reverse
    else reached := reached.push name
  return reached

/-- Where a constant is declared. Matchers and `_proof_1` are nowhere, since they get reused. -/
def place? (name : Name) : MetaM (Option DeclarationRange) := do
  if (userName name).isInternal || (← Meta.isMatcher name) then return none
  return (← findDeclarationRanges? name).map (·.range)

def encloses (outer inner : DeclarationRange) : Bool :=
  !inner.pos.lt outer.pos && !outer.endPos.lt inner.endPos

/-- The project's constants among `names`, seen through those that are nowhere or `inside`. -/
def Project.constantsIn (project : Project) (names : Array Name)
    (inside : Option DeclarationRange := none) : MetaM (Array Name) := do
  let env ← getEnv
  let reached ← lookThrough names fun name => do
    unless project.owns env name do return false
    let some place ← place? name | return true
    return !isImported env name && inside.any (encloses · place)
  return reached.filter (project.owns env)

/-- The constants of a module that have a place. -/
def placesIn (module? : Option Nat) : MetaM (Array (Name × DeclarationRange)) := do
  let env ← getEnv
  let names := match module? with
    | some module => env.header.moduleData[module]!.constNames
    | none => env.constants.foldStage2 (fun names name _ => names.push name) #[]
  names.filterMapM fun name => return (← place? name).map (name, ·)

/-- The declaration whose text gave rise to a constructor, a field, a twin or the like. -/
def origin (places : Array (Name × DeclarationRange)) (name : Name) : Name :=
  let outer (best other : Name × DeclarationRange) :=
    let wider := !encloses best.2 other.2 || other.1.getNumParts < best.1.getNumParts
    if encloses other.2 best.2 && wider then other else best
  (places.find? (·.1 == name)).elim name fun start => (places.foldl outer start).1

/-- What a definition speaks of: neither proofs, nor its own constructors and auxiliaries. -/
def definedBy (info : ConstantInfo) : MetaM (Array Name) := do
  let isFact (name : Name) : MetaM Bool := do Meta.isProp (← getConstInfo name).type
  let reached ← lookThrough (partsOf info) fun name => do
    if let .ctorInfo constructor ← getConstInfo name then return constructor.induct == info.name
    return (userName name).isInternalDetail && !(← isFact name)
  reached.filterM fun name => return name != info.name && !(← isFact name)

/-- Connectives, equality, notation classes and the first data types need no explaining. -/
def basicModules := [`Init.Prelude, `Init.Core, `Init.Notation, `Init.Coe, `Init.Data.Cast]

/-- What tactics build their proofs with, whatever those are about. -/
def isMachinery (env : Environment) (name : Name) : Bool :=
  let module := moduleOf env name
  let builds := isStructure env name.getPrefix && (env.find? name matches some (.ctorInfo _))
  basicModules.contains module || isAuxRecursor env name || builds ||
    [`Init.SimpLemmas, `Init.WF, `Init.Omega, `Init.Grind].any (·.isPrefixOf module) ||
    [`Lean, `Mathlib, `Int.Linear, `Nat.Linear, `Int.Internal, `Nat.Internal, `Nat.ToInt,
      `Nat.Simproc, `Classical.byContradiction].any (·.isPrefixOf (userName name))

/-- The lemmas among `names`, and those in the auxiliary lemmas that tactics leave behind. -/
def lemmasIn (names : Array Name) : MetaM (Array Name) := do
  let env ← getEnv
  let reached ← lookThrough names fun name => pure (userName name).isInternal
  reached.filterM fun name => do
    let info ← getConstInfo name
    if info matches .recInfo _ || isMachinery env name then return false
    Meta.isProp info.type

/-! ## What Lean recorded -/

structure Goal where
  ctx : ContextInfo
  id : MVarId

/-- One run of a tactic. -/
structure Run where
  before : List Goal
  after : List Goal
  /-- The goals that it started from, at the time when they hold its part of the proof term. -/
  worked : List Goal := []

/-- Joins two runs of one tactic, side by side (`<;>`) or one after the other (`repeat`). -/
def Run.merge (first second : Run) : Run :=
  let without (goals others : List Goal) := goals.filter fun goal => others.all (·.id != goal.id)
  { before := first.before ++ without second.before (first.before ++ first.after)
    after := without first.after second.before ++ second.after
    worked := first.worked ++ second.worked }

/-- A term, with the variables around it and the type that was asked of it. -/
structure Value where
  ctx : ContextInfo
  lctx : LocalContext
  expr : Expr
  expected? : Option Expr

def Value.type (value : Value) : MetaM Expr := value.expected?.elim (Meta.inferType value.expr) pure

/-- The parts of one command's info trees that took effect, by their place in the source. -/
structure Index where
  runs : Std.HashMap (Span × Name) Run := {}
  /-- The outermost term at each place. -/
  terms : Std.HashMap Span Value := {}
  /-- The value of each field, by the place of the field's name. -/
  fields : Std.HashMap Nat Value := {}
  /-- The constants that the source names. -/
  mentions : Array (Nat × Name) := #[]
  /-- The variables that the source names. -/
  variables : Array (Nat × FVarId) := #[]
  /-- The constants that the source introduces. -/
  binders : Array (Nat × ContextInfo × Name) := #[]

partial def tacticInfo? : InfoTree → Option TacticInfo
  | .context _ tree => tacticInfo? tree
  | .node (.ofTacticInfo info) _ => some info
  | _ => none

/-- Drops the attempts that `parent` rolled back. -/
def committed (parent : TacticInfo) (children : List InfoTree) : List InfoTree :=
  if isTacticKind parent.stx [`failIfSuccess] then []
  else if isTacticKind parent.stx [`first, `orelse] then
    (children.filter (tacticInfo? · |>.isSome)).getLast?.toList
  else
    let forgives := isTacticKind parent.stx [`anyGoals, `repeat', `repeat1']
    let solved (mctx : MetavarContext) (goal : MVarId) := mctx.eAssignment.contains goal
    let reopened (goal : MVarId) :=
      parent.mctxAfter.decls.contains goal && !solved parent.mctxAfter goal
    children.filter fun child => (tacticInfo? child).all fun info =>
      let advanced := info.goalsBefore.filter (solved info.mctxAfter)
      !advanced.any reopened && !(forgives && advanced.isEmpty)

def isTactic (env : Environment) (stx : Syntax) : Bool :=
  (Parser.parserExtension.getState env).categories.find? `tactic
    |>.any (·.kinds.contains stx.getKind)

def Index.addRun (index : Index) (key : Span × Name) (ctx : ContextInfo) (info : TacticInfo) :
    Index :=
  let run : Run :=
    { before := info.goalsBefore.map (⟨{ ctx with mctx := info.mctxBefore }, ·⟩)
      after := info.goalsAfter.map (⟨{ ctx with mctx := info.mctxAfter }, ·⟩)
      worked := info.goalsBefore.map (⟨{ ctx with mctx := info.mctxAfter }, ·⟩) }
  let run := (index.runs.get? key).elim run (·.merge run)
  { index with runs := index.runs.insert key run }

def Index.addTerm (index : Index) (ctx : ContextInfo) (info : TermInfo) : Index := Id.run do
  if info.isBinder then
    let some span := span? info.stx (written := false) | return index
    let some name := info.expr.constName? | return index
    return { index with binders := index.binders.push (span.start, ctx, name) }
  let some span := span? info.stx | return index
  let value : Value := ⟨ctx, info.lctx, info.expr, info.expectedType?⟩
  let mut index := { index with terms := index.terms.insertIfNew span value }
  let names := [`ident, `Lean.Parser.Term.identProj, `Lean.Parser.Term.dotIdent]
  if names.contains info.stx.getKind then
    match info.expr.consumeMData.getAppFn with
    | .const name _ => index := { index with mentions := index.mentions.push (span.start, name) }
    | .fvar id => index := { index with variables := index.variables.push (span.start, id) }
    | _ => pure ()
  return index

/-- Lean records a `by` block as a tactic, and not as the term that it is. -/
def Index.addBlock (index : Index) (ctx : ContextInfo) (info : TacticInfo) : Index := Id.run do
  let (true, some span, [goal]) := (isBy info.stx, span? info.stx, info.goalsBefore) | return index
  let some decl := info.mctxAfter.findDecl? goal | return index
  let value : Value := ⟨{ ctx with mctx := info.mctxAfter }, decl.lctx, .mvar goal, decl.type⟩
  return { index with terms := index.terms.insertIfNew span value }

def Index.addField (index : Index) (ctx : ContextInfo) (info : FieldInfo) : Index :=
  (span? info.stx).elim index fun span =>
    { index with fields := index.fields.insertIfNew span.start ⟨ctx, info.lctx, info.val, none⟩ }

/-- `running` is the written tactic around `tree`, whose expansion may look just like it. -/
partial def Index.add (index : Index) (tree : InfoTree) (ctx? : Option ContextInfo := none)
    (running : Option (Span × Name) := none) : Index :=
  match tree, ctx? with
  | .context inner tree, _ => index.add tree (inner.mergeIntoOuter? ctx?) running
  | .node info children, some ctx =>
    let descend (index : Index) (children : List InfoTree) running :=
      children.foldl (·.add · (info.updateContext? ctx?) running) index
    match info with
    | .ofTacticInfo tactic =>
      let children := committed tactic children.toList
      let key? := (span? tactic.stx).map (·, tactic.stx.getKind)
      match key?.filter fun _ => key? != running && isTactic ctx.env tactic.stx with
      | some key => descend (index.addRun key ctx tactic) children key?
      | none => descend (index.addBlock ctx tactic) children running
    | .ofFieldInfo field => index.addField ctx field
    | .ofTermInfo term => descend (index.addTerm ctx term) children.toList running
    | _ => descend index children.toList running
  | _, _ => index

/-- A new goal that `value` solves, so that a term's task reads like a tactic's. -/
def Value.goal (value : Value) : IO (List Goal) :=
  let make := value.ctx.runMetaM value.lctx do
    let goal := (← Meta.mkFreshExprMVar (← value.type)).mvarId!
    goal.assign value.expr
    return [⟨{ value.ctx with mctx := ← getMCtx }, goal⟩]
  make <|> pure []

def Index.term? (index : Index) (stx : Syntax) : Option Value := span? stx >>= index.terms.get?

def Index.termGoal (index : Index) (stx : Syntax) : IO (List Goal) :=
  (index.term? stx).elim (pure []) Value.goal

/-! ## Steps -/

structure Step where
  span : Span
  kind : String
  run : Run
  /-- The parts of `span` that other steps stand for. -/
  holes : Array Span
  /-- How many steps it is written inside. -/
  depth : Nat := 0
  /-- It takes up a goal that an earlier step left, as `·` does. -/
  focuses : Bool := false
  /-- It is a case of the tactic around it, as `| zero =>` is. -/
  isCase : Bool := false

/-- The steps in a piece of syntax, in the order of the source, and the text that they cover. -/
structure Found where
  steps : Array Step := #[]
  holes : Array Span := #[]

instance : Inhabited Found := ⟨{}⟩
instance : Append Found := ⟨fun a b => ⟨a.steps ++ b.steps, a.holes ++ b.holes⟩⟩

def Found.firstGoals (found : Found) : List Goal := found.steps[0]?.elim [] (·.run.before)

def Found.covering (found : Found) (stx : Syntax) : Found :=
  if found.steps.isEmpty then found else { found with holes := (span? stx).toArray }

/-- The step written as `stx`, with `inner` under it. -/
def Found.under (inner : Found) (stx : Syntax) (kind : String) (run : Run)
    (focuses isCase := false) : Found :=
  match span? stx with
  | none => inner
  | some span =>
    let step : Step := { span, kind, run, holes := inner.holes, focuses, isCase }
    ⟨#[step] ++ inner.steps.map fun child => { child with depth := child.depth + 1 }, #[span]⟩

/-- A step that changes nothing itself: it names the goal that the steps under it prove. -/
def Found.openedBy (inner : Found) (stx : Syntax) (kind : String) (isCase := false) : Found :=
  if inner.steps.isEmpty then inner
  else inner.under stx kind ⟨inner.firstGoals, inner.firstGoals, []⟩ (isCase := isCase)

def tacticStep (stx : Syntax) (run : Run) (inner : Found) : Found :=
  let kind := tacticKind stx
  if ["·", "case", "next"].contains kind then
    let taken := run.before.filter fun goal => run.after.all (·.id != goal.id)
    -- Solving a goal can solve later ones by unification, and those are not this case.
    let taken := taken.take (max 1 inner.firstGoals.length)
    inner.under stx kind ⟨taken, inner.firstGoals, []⟩ (focuses := true)
  else
    -- Lean's own after-state for `cases … with` is the one after all of its cases are proved.
    let cases := inner.steps.toList.filter fun step => step.depth == 0 && step.isCase
    inner.under stx kind { run with after := cases.foldr (·.run.before ++ ·) run.after }

mutual

partial def stepsIn (index : Index) (stx : Syntax) : IO Found := do
  if stx.getNumArgs == 0 then return {}
  if stx.isOfKind choiceKind then
    return (← stx.getArgs.mapM (stepsIn index)).find? (!·.steps.isEmpty) |>.getD {}
  if let some run := span? stx >>= fun span => index.runs.get? (span, stx.getKind) then
    if isCombinator stx then return (← stepsBelow index stx).covering stx
    if ["conv", "conv'", "conv_lhs", "conv_rhs"].contains (keyword stx) then
      return tacticStep stx run {}
    return tacticStep stx run (← stepsBelow index stx)
  let inner ← stepsBelow index stx
  match stx.getKind with
  | `Lean.Parser.Tactic.tacticSeq => return inner.covering stx
  | `Lean.Parser.Tactic.inductionAlt => return inner.openedBy stx "|" (isCase := true)
  | `Lean.Parser.Term.matchAlt =>
    if isSequence stx[3] || isBy stx[3] then
      return inner.openedBy stx "|" (isCase := isSequence stx[3])
    return inner
  | `Lean.calcFirstStep => calcStep index stx stx[1][1] inner
  | `Lean.calcStep => calcStep index stx stx[2] inner
  | `Lean.Parser.Termination.decreasingBy | `Lean.Parser.Term.whereDecls =>
    return inner.openedBy stx (keyword stx)
  | _ => return inner

partial def stepsBelow (index : Index) (stx : Syntax) : IO Found := do
  let mut found : Found := {}
  let mut previous := Syntax.missing
  for part in stx.getArgs do
    let inner ← stepsIn index part
    let word := previous.getAtomVal
    found := found ++
      if isSequence part && (word == "then" || word == "else") then
        inner.openedBy (mkNullNode #[previous, part]) word (isCase := true)
      else inner
    previous := part
  return found

partial def calcStep (index : Index) (stx proof : Syntax) (inner : Found) : IO Found := do
  let goals ← if isBy proof then pure inner.firstGoals else index.termGoal proof
  if goals.isEmpty then return inner
  return inner.under stx "calc_step" ⟨goals, [], if isBy proof then [] else goals⟩

end

/-- The steps of a proof. `claim` is the goal if Lean recorded none. -/
def proofSteps (index : Index) (proof : Syntax) (claim : List Goal) : IO Found := do
  if isBy proof then return ← stepsIn index proof
  let isTerm := proof.getKind.getPrefix != `Lean.Parser.Command
  let goals ← if isTerm then index.termGoal proof else pure []
  let goals := if goals.isEmpty then claim else goals
  if goals.isEmpty then return {}
  let kind := if proof.isOfKind `Lean.calc then "calc" else "term"
  return (← stepsIn index proof).under proof kind ⟨goals, [], goals⟩

/-- The steps of what follows a statement. -/
def valueSteps (index : Index) (value : Syntax) (claim : List Goal) : IO Found := do
  unless value.isOfKind `Lean.Parser.Command.declValSimple do return ← proofSteps index value claim
  let suffix ← stepsIn index (mkNullNode (value.getArgs.extract 2 4))
  return (← proofSteps index value[1] claim) ++ suffix

/-! ## What a step used -/

structure Usage where
  constants : Array Name := #[]
  variables : Array FVarId := #[]
  deriving Inhabited

/-- What the proof of `goal` holds so far. Lean keeps a part with holes under a binder apart. -/
partial def usageOf (goal : MVarId) (usage : Usage) : MetaM Usage := do
  let proof ← instantiateMVars (.mvar goal)
  let mut usage : Usage :=
    ⟨usage.constants ++ proof.getUsedConstants, usage.variables ++ (collectFVars {} proof).fvarIds⟩
  for hole in (proof.collectMVars {}).result do
    if let some delayed ← getDelayedMVarAssignment? hole then
      usage ← usageOf delayed.mvarIdPending usage
  return usage

/-- What a step's proof term holds, short of the goals that the steps `below` it take up. -/
def Step.usage (step : Step) (below : Array Step) : IO Usage :=
  step.run.worked.foldlM (init := {}) fun usage goal => do
    let others := below.toList.flatMap (·.run.before) |>.filter (·.id != goal.id)
    let assigned := others.foldl (·.erase ·.id) goal.ctx.mctx.eAssignment
    let ctx := { goal.ctx with mctx := { goal.ctx.mctx with eAssignment := assigned } }
    ctx.runMetaM {} (usageOf goal.id usage) <|> pure usage

/-- The names under which `goal` shows those of `variables` that are facts or instances. -/
def Goal.hypotheses (goal : Goal) (variables : Array FVarId) : IO (Array String) := do
  if variables.isEmpty then return #[]
  let names := goal.ctx.runMetaM {} <| goal.id.withContext do
    let shown := (← getLCtx).sanitizeNames.run' { options := ← getOptions }
    shown.foldlM (init := #[]) fun names hyp => do
      if hyp.isImplementationDetail || !variables.contains hyp.fvarId then return names
      unless (← Meta.isProp hyp.type) || (← Meta.isClass? hyp.type).isSome do return names
      return names.push (toString hyp.userName.simpMacroScopes)
  names <|> pure #[]

/-- Numerals and arithmetic on them, which look the same in every type of number. -/
partial def isBareNumber (term : Expr) : Bool :=
  let head := term.getAppFn.constName?.getD .anonymous
  if [`HAdd.hAdd, `HSub.hSub, `HMul.hMul, `HDiv.hDiv, `HMod.hMod, `HPow.hPow].contains head then
    term.getAppNumArgs == 6 && isBareNumber term.appFn!.appArg! && isBareNumber term.appArg!
  else if [`Neg.neg, `Inv.inv].contains head then
    term.getAppNumArgs == 3 && isBareNumber term.appArg!
  else [`OfNat.ofNat, `OfScientific.ofScientific].contains head

/-- The left sides of the comparisons in `formula` that have only bare numbers on both sides. -/
partial def bareNumbers (formula : Expr) (found : Array Expr := #[]) : Array Expr :=
  let compares (term : Expr) := Id.run do
    let .app (.app relation left) right := term | return false
    [`Eq, `Ne, `LT.lt, `LE.le, `GT.gt, `GE.ge, `Dvd.dvd].any relation.isAppOf && left != right &&
      isBareNumber left && isBareNumber right && !left.hasLooseBVars && !found.contains left
  (formula.find? compares).elim found fun term =>
    bareNumbers formula (found.push term.appFn!.appArg!)

/-! ## Printing -/

structure PrintedGoal where
  text : String
  /-- The project's constants in it. -/
  constants : Array Name := #[]
  numbers : Array String := #[]

structure Printed where
  /-- One step's after-goals are mostly the next one's before-goals. -/
  goals : Std.HashMap UInt64 PrintedGoal := {}
  /-- Every constant that was used. Each is described once, at the end. -/
  constants : NameSet := {}
  /-- The constants that declarations are made of. Each is traced to its origin at the end. -/
  parts : NameSet := {}
  /-- The constants that were reported as declarations. -/
  declared : NameSet := {}
  /-- The axioms that a constant rests on. -/
  axioms : Std.HashMap Name (Array Name) := {}

abbrev PrintM := ReaderT Project (StateRefT Printed IO)

def inEnvironment (env : Environment) (action : MetaM α) : IO α := PPContext.runMetaM { env } action

def width := 100

/-- A hash of all that the goal's text depends on. Its id is not enough: holes get filled. -/
def fingerprint (goal : MVarId) : MetaM UInt64 := do
  let decl ← goal.getDecl
  decl.lctx.foldlM (init := hash (goal.name, decl.userName, ← instantiateMVars decl.type))
    fun sum hyp => do
      let value ← hyp.value?.mapM instantiateMVars
      return hash (sum, hyp.userName, ← instantiateMVars hyp.type, value)

def printGoal (project : Project) (goal : MVarId) : MetaM PrintedGoal := goal.withContext do
  let formulas ← (← getLCtx).foldlM (init := #[← goal.getType]) fun formulas hyp =>
    if hyp.isImplementationDetail then pure formulas
    else pure (formulas.push hyp.type ++ hyp.value?.toArray)
  let all ← instantiateMVars (mkAppN (.sort .zero) formulas)
  let numbers ← (bareNumbers all).mapM fun number =>
    return s!"{← Meta.ppExpr number} : {← Meta.ppExpr (← Meta.inferType number)}"
  let constants := all.getUsedConstants.filter (project.owns (← getEnv))
  return { text := (← Meta.ppGoal goal).pretty width, constants, numbers }

def useConstants (names : Array Name) : PrintM Json := do
  modify fun printed => { printed with constants := names.foldl (·.insert ·) printed.constants }
  return toJson (names.map toString)

def Goal.print (goal : Goal) : PrintM Json := do
  let (known, project) := ((← get).goals, ← read)
  let print := goal.ctx.runMetaM {} do
    let key ← fingerprint goal.id
    return (key, ← (known.get? key).elim (printGoal project goal.id) pure)
  let (key, shown) ← (print <|> pure (0, { text := "(Lean could not print this goal)" }) : IO _)
  modify fun printed => { printed with goals := printed.goals.insert key shown }
  return Json.mkObj [
    ("id", toString goal.id.name), ("text", shown.text), ("numbers", toJson shown.numbers),
    ("constants", ← useConstants shown.constants)]

def Step.names (step : Step) (mentions : Array (Nat × α)) : Array α :=
  let own := mentions.filter fun (position, _) =>
    step.span.contains position && !step.holes.any (·.contains position)
  (own.qsort (·.1 < ·.1)).map (·.2)

/-- `env` is the one after the whole declaration, which has the tactics' auxiliary lemmas. -/
def printSteps (index : Index) (env : Environment) (steps : Array Step) : PrintM Json := do
  let mut printed := #[]
  -- The steps after this one with what they used, the nearest first.
  let mut later : List (Step × Usage) := []
  for step in steps.reverse do
    let below := later.takeWhile (·.1.depth > step.depth)
    let usage ← step.usage (below.map (·.1)).toArray
    let lemmas ← (inEnvironment env (lemmasIn usage.constants) <|> pure #[] : IO _)
    later := (step, { usage with constants := lemmas }) :: later
    -- Lean often pastes an inner proof into the outer one, so what that used is taken out.
    let found := lemmas.filter fun name => !below.any (·.2.constants.contains name)
    let variables := usage.variables.filter fun id => !below.any (·.2.variables.contains id)
    let variables := variables ++ step.names index.variables
    let hypotheses ← step.run.before.mapM (·.hypotheses variables)
    printed := printed.push <| Json.mkObj [
      ("span", toJson step.span), ("holes", toJson step.holes), ("kind", step.kind),
      ("depth", toJson step.depth), ("focuses", step.focuses),
      ("before", toJson (← step.run.before.mapM Goal.print)),
      ("after", toJson (← step.run.after.mapM Goal.print)),
      ("premises", ← useConstants (step.names index.mentions)), ("found", ← useConstants found),
      ("hypotheses", toJson (hypotheses.flatMap Array.toList))]
  return toJson printed.reverse

/-- The binders and type of a constant, as they follow its name in a declaration. -/
def signature (name : Name) : MetaM String := do
  let printed ← withOptions (·.setBool `pp.funBinderTypes true) (PrettyPrinter.ppSignature name)
  let text := printed.fmt.pretty width
  let universes := !(← getConstInfo name).levelParams.isEmpty
  let separator := if universes then "}" else if text.startsWith "«" then "»" else " "
  return separator.intercalate (text.splitOn separator).tail

/-- What a definition or a type is made of, unless recursion has compiled that beyond reading. -/
def body? : ConstantInfo → MetaM (Option String)
  | .defnInfo info => do
    let compiled (name : Name) := name.isInternalDetail || name.getRoot == `WellFounded ||
      [`brecOn, `rec].contains (name.updatePrefix .anonymous)
    let unreadable (name : Name) := do
      return compiled (userName name) && !(← Meta.isMatcher name)
    if ← isProjectionFn info.name <||> info.value.getUsedConstants.anyM unreadable then return none
    Meta.lambdaTelescope info.value fun _ body => do
      let shown := (← getConstInfo info.name).type.getForallBinderNames.all (!·.hasMacroScopes)
      return s!":= {(← Meta.ppExpr (if shown then body else info.value)).pretty width}"
  | .inductInfo info => do
    let cases ← info.ctors.mapM fun name =>
      return s!"\n  | {name.updatePrefix .anonymous} {← signature name}"
    return "where" ++ String.join cases
  | _ => return none

/-- A constant's description, and the project's constants that it is defined by. -/
def describe? (project : Project) (name : Name) : MetaM (Option (Json × Array Name)) := do
  let env ← getEnv
  let some info := env.find? name | return none
  let (module, own) := (moduleOf env name, project.owns env name)
  -- In a `module` file an imported theorem looks like an axiom, so go by its type.
  let isFact ← Meta.isProp info.type
  if (userName name).isInternalDetail || (← Meta.isInstance name) then return none
  if !isFact && basicModules.contains module then return none
  let parts ← if isFact || !own then pure #[] else definedBy info
  let parts := parts.filter (project.owns env)
  let json := Json.mkObj [
    ("name", toString (userName name)), ("is_fact", isFact), ("signature", ← signature name),
    ("body", toJson (← if isFact then pure none else body? info)),
    ("doc", toJson (← findDocString? env name)), ("module", toString module), ("own", own),
    ("parts", toJson (parts.map toString))]
  return (json, parts)

/-- Prints outside any namespace, so that the text is the same whichever proof asked for it. -/
def describeAll (env : Environment) : PrintM Json := do
  let project ← read
  let mut seen := (← get).constants
  let mut pending := seen.toList
  let mut described := []
  repeat
    let name :: rest := pending | break
    pending := rest
    let some (json, parts) ← (inEnvironment env (describe? project name) <|> pure none : IO _)
      | continue
    described := (toString name, json) :: described
    pending := (parts.filter (!seen.contains ·)).toList ++ pending
    seen := parts.foldl (·.insert ·) seen
  return Json.mkObj described

/-! ## Dependencies -/

/-- The axioms under `names`. `collectAxioms` alone would walk the file again for each theorem. -/
def axiomsUnder (env : Environment) (names : Array Name) : PrintM (Array Name) := do
  let known := (← get).axioms
  let reached ← inEnvironment env <| lookThrough names fun name => do
    if known.contains name || isImported env name then return false
    return !((← getConstInfo name) matches .axiomInfo _)
  let mut all : NameSet := {}
  for name in reached do
    let axioms ← ((known.get? name).elim (inEnvironment env (collectAxioms name)) pure : IO _)
    if isImported env name then
      modify fun printed => { printed with axioms := printed.axioms.insert name axioms }
    all := axioms.foldl (·.insert ·) all
  return all.toList.toArray

def useParts (env : Environment) (names : Array Name) (inside : Option DeclarationRange) :
    PrintM Json := do
  let parts ← inEnvironment env ((← read).constantsIn names inside)
  modify fun printed => { printed with parts := parts.foldl (·.insert ·) printed.parts }
  return toJson (parts.map toString)

/-- What a declaration rests on. `stated` are the constants outside its proof. -/
def foundations (env : Environment) (name? : Option Name) (stated proved : Array Name) :
    PrintM (List (String × Json)) := do
  let project ← read
  let axioms ← axiomsUnder env (name?.elim (stated ++ proved) (#[·]))
  if let some name := name? then
    modify fun printed => { printed with
      axioms := printed.axioms.insert name axioms, declared := printed.declared.insert name }
  let inside ← inEnvironment env (name?.elim (pure none) place?)
  let own := axioms.filter fun name => project.owns env name && !(userName name).isInternal
  return [
    ("stated", ← useParts env stated inside), ("proved", ← useParts env proved inside),
    ("rests_on_sorry", axioms.contains ``sorryAx),
    ("axioms", toJson (own.map (toString ∘ userName)))]

/-- The origin of each part, and the parts of what other commands declared, such as `alias`. -/
def traceParts (env : Environment) : PrintM (List (String × Json)) := do
  let here ← inEnvironment env (placesIn none)
  let mut others := []
  for (name, place) in here do
    if (← get).declared.contains name || origin here name != name then continue
    let parts ← useParts env ((env.find? name).elim #[] partsOf) place
    others := (toString (userName name), parts) :: others
  let mut places := ({} : Std.HashMap (Option Nat) _).insert none here
  let mut origins := []
  for name in (← get).parts.toList do
    let module? := (env.getModuleIdxFor? name).map (·.toNat)
    unless places.contains module? do
      places := places.insert module? (← inEnvironment env (placesIn module?))
    let declared := userName (origin (places.getD module? #[]) name)
    origins := (toString name, toJson #[toString (moduleOf env name), toString declared]) :: origins
  return [("origins", Json.mkObj origins), ("others", Json.mkObj others)]

/-! ## Declarations -/

structure Declaration where
  /-- With its docstring, attributes and modifiers. -/
  whole : Syntax
  /-- The node that holds the keyword, the name, the statement and the proof. -/
  core : Syntax
  keyword : Syntax

def isCommandKind (kinds : List Name) (stx : Syntax) : Bool :=
  kinds.any (stx.isOfKind <| `Lean.Parser.Command ++ ·)

def statesTheorem (stx : Syntax) : Bool := ["theorem", "lemma", "example"].contains stx.getAtomVal

def statesDefinition (stx : Syntax) : Bool :=
  !isCommandKind [`declModifiers] stx && ["def", "irreducible_def", "abbrev", "opaque", "instance",
    "axiom", "structure", "class", "inductive", "coinductive"].contains (keyword stx)

/-- Goes by keyword and not by kind, since each library declares `lemma` in its own way. -/
partial def declarationsIn (stx : Syntax) (parent := Syntax.missing) : Array Declaration :=
  if stx.isQuot then #[] else
  let named := stx.getArgs.any (isCommandKind [`declId, `declSig])
  match stx.getArgs.find? fun part => statesTheorem part || named && statesDefinition part with
  | some keyword =>
    let modified := parent[0].isOfKind `Lean.Parser.Command.declModifiers
    #[{ whole := if modified then parent else stx, core := stx, keyword }]
  | none =>
    let parts := if stx.isOfKind choiceKind then #[stx[0]] else stx.getArgs
    parts.foldl (· ++ declarationsIn · stx) #[]

def Declaration.part (decl : Declaration) (kinds : List Name) : Syntax :=
  (decl.core.getArgs.find? (isCommandKind kinds)).getD .missing

/-- The constant that is introduced first in `head`. An attribute may introduce others before. -/
def Index.declared? (index : Index) (head : Span) : Option (ContextInfo × ConstantInfo) :=
  let binders := index.binders.filter (head.contains ·.1) |>.insertionSort fun a b =>
    a.1 < b.1 || a.1 == b.1 && a.2.2.getNumParts < b.2.2.getNumParts
  binders.findSome? fun (_, ctx, name) => (ctx.env.find? name).map (ctx, ·)

def arity : Expr → Nat
  | .forallE _ _ body _ => arity body + 1
  | .mdata _ type => arity type
  | _ => 0

/-- Whether the written statement has all that `type` assumes. Section variables add to it. -/
def Declaration.showsAll (decl : Declaration) (index : Index) (type : Expr) : Bool := Id.run do
  let signature := decl.part [`declSig, `optDeclSig]
  let written := if signature[1].isOfKind nullKind then signature[1][0][1] else signature[1][1]
  let some term := index.term? written | return false
  let count (binder : Syntax) :=
    if binder.isOfKind `Lean.Parser.Term.instBinder then 1 else max 1 binder[1].getNumArgs
  let binders := signature[0].getArgs.foldl (· + count ·) 0
  return arity type == binders + arity (instantiateMVarsCore term.ctx.mctx term.expr).1

/-- A proof that is written inside a definition. -/
structure InnerProof where
  /-- The field that it fills, or `proof`. -/
  name : String
  stx : Syntax
  steps : Array Step
  /-- Its claim and its proof, with the variables around it that they need. -/
  type : Expr
  value : Expr
  statement : String

/-- Reads `proof`, which is part of `stx`. Gives nothing unless it proves a proposition. -/
def innerProof? (index : Index) (name : String) (stx proof : Syntax) : IO (Option InnerProof) := do
  -- A field that is given by equations has no term of its own.
  let some info := index.term? proof <|> (span? stx >>= (index.fields.get? ·.start)) | return none
  let close := info.ctx.runMetaM info.lctx do
    let claim ← instantiateMVars (← info.type)
    unless ← Meta.isProp claim do return none
    let around := info.lctx.foldl (init := #[]) fun around hyp =>
      if hyp.isAuxDecl then around else around.push hyp.toExpr
    let claim ← Core.betaReduce claim.cleanupAnnotations
    let hinted ← Meta.mkExpectedTypeHint (← instantiateMVars info.expr) claim
    let value ← Meta.mkLambdaFVars around hinted (usedOnly := true)
    let type ← Meta.inferType value
    let shown ← withOptions (·.setBool `pp.funBinderTypes true) (Meta.ppExpr type)
    return some (type, value, ": " ++ shown.pretty width)
  let some (type, value, statement) ← close <|> pure none | return none
  let steps := (← proofSteps index proof (← info.goal)).steps
  return if steps.isEmpty then none else some { name, stx, steps, type, value, statement }

/-- The outermost fields and `by` blocks in `stx` that prove something. -/
partial def innerProofs (index : Index) (stx : Syntax) : IO (Array InnerProof) := do
  if stx.isQuot then return #[]
  if stx.isOfKind `Lean.Parser.Term.structInstField then
    let body := stx[1].getArgs.back?.getD .missing |>.getArgs.back?.getD .missing
    if let some proof ← innerProof? index (toString stx[0][0].getId) stx body then return #[proof]
  if isBy stx then
    if let some proof ← innerProof? index "proof" stx stx then return #[proof]
  let parts := if stx.isOfKind choiceKind then #[stx[0]] else stx.getArgs
  parts.foldlM (fun proofs part => return proofs ++ (← innerProofs index part)) #[]

def InnerProof.print (proof : InnerProof) (index : Index) (env : Environment) (owner : Name) :
    PrintM Json := do
  let stated := proof.type.getUsedConstants
  return Json.mkObj <| [
    ("name", toJson s!"{owner}.{proof.name}"), ("inner", toJson true),
    ("span", toJson (span? proof.stx)), ("head", toJson (span? proof.stx)),
    ("signature", toJson proof.statement), ("definitions", ← useConstants stated),
    ("has_sorry", toJson proof.value.hasSorry), ("steps", ← printSteps index env proof.steps)
  ] ++ (← foundations env none stated proof.value.getUsedConstants)

/-- The name that a declaration would have had, if Lean had accepted its statement. -/
def intendedName (namespace_ : Name) (written : Name) : Name :=
  if written.getRoot == `_root_ then written.replacePrefix `_root_ .anonymous
  else namespace_ ++ written

/-- The declaration, and then the proofs inside it. `after` is the environment that it left. -/
def Declaration.print (decl : Declaration) (index : Index) (namespace_ : Name)
    (after : Environment) : PrintM (Array Json) := do
  let value := decl.part [`declValSimple, `declValEqns, `whereStructInst]
  let span := (span? decl.whole).getD default
  let head : Span :=
    ⟨(span? decl.keyword).elim span.start (·.start), (span? value).elim span.stop (·.start)⟩
  let isTheorem := statesTheorem decl.keyword
  let isExample := decl.keyword.getAtomVal == "example"
  let written := (decl.core.getArgs.find? Syntax.isIdent).getD (decl.part [`declId])[0]
  let mut name := intendedName namespace_ written.getId
  let mut env := after
  let mut claim := []
  let mut fields : List (String × Json) := []
  let mut isClaim := false
  if let some (ctx, constant) := index.declared? head then
    -- Lean forgets an example as soon as it has checked it.
    unless after.contains constant.name do env := ctx.env
    let constant := (env.find? constant.name).getD constant
    let body? := constant.value? (allowOpaque := true)
    name := userName constant.name
    claim ← Value.goal ⟨ctx, {}, body?.getD (.const constant.name []), constant.type⟩
    isClaim ← (inEnvironment env (Meta.isProp constant.type) <|> pure false : IO _)
    let parts := partsOf constant ++ constant.all
    let stated := if isTheorem then constant.type.getUsedConstants else parts
    let shown ← if isTheorem then pure stated else inEnvironment env (definedBy constant)
    let signature? ← if decl.showsAll index constant.type then pure none else
      (·.toOption) <$> (ctx.runMetaM {} (signature constant.name)).toBaseIO
    fields := [
      ("signature", toJson signature?), ("has_sorry", body?.any Expr.hasSorry),
      ("definitions", ← useConstants shown)
    ] ++ (← foundations env (if isExample then none else constant.name) stated parts)
  let steps ← if isTheorem && !value.isMissing then valueSteps index value claim else pure {}
  let mut inner ← if isTheorem then pure #[] else innerProofs index decl.core
  if inner.isEmpty && isClaim && !isTheorem then
    inner := (← innerProof? index "proof" value[1] value[1]).toArray
  let doc := decl.whole[0].find? (·.isOfKind `Lean.Parser.Command.docComment)
  let json := Json.mkObj <| fields.append [
    ("name", if isExample || name.isAnonymous then .null else toString name),
    ("keyword", if isTheorem then "theorem" else Proofmill.keyword decl.keyword),
    ("span", toJson span), ("doc", toJson (doc >>= (span? ·))), ("head", toJson head),
    ("steps", ← printSteps index env steps.steps)]
  return #[json] ++ (← inner.mapM (·.print index env name))

/-! ## Checking a file -/

/-- The errors and the warnings about `sorry`. -/
def complaints (input : Parser.InputContext) (log : MessageLog) : IO (List Json) :=
  log.toList.filterMapM fun message => do
    let isError := message.severity matches .error
    unless isError || message.data.hasTag (· == `hasSorry) do return none
    return Json.mkObj [
      ("position", toJson (input.fileMap.ofPosition message.pos).byteIdx),
      ("is_error", isError), ("text", ← message.data.toString)]

/-- Checks the next command, and reports on it. Its info trees are freed before the next. -/
def checkCommand (input : Parser.InputContext) (state : Frontend.State) :
    PrintM (Syntax × Json × Frontend.State) := do
  let before := { state.commandState with messages := {}, infoState := { enabled := true } }
  let scope := before.scopes.head!
  let (stx, parserState, parseLog) := Parser.parseCommand input
    { env := before.env, options := scope.opts, currNamespace := scope.currNamespace,
      openDecls := scope.openDecls } state.parserState {}
  let (_, state) ← (Frontend.elabCommandAtFrontend stx).run { inputCtx := input }
    |>.run { commandState := before, parserState, cmdPos := state.parserState.pos }
  let declarations := declarationsIn stx
  let index : Index :=
    if declarations.isEmpty then {} else state.commandState.infoState.trees.foldl (·.add ·) {}
  let printed ← declarations.mapM (·.print index scope.currNamespace state.commandState.env)
  modify ({ · with goals := {} })
  let messages := (← complaints input parseLog) ++ (← complaints input state.commandState.messages)
  let report := Json.mkObj [
    ("start", toJson ((span? stx).elim parserState.pos.byteIdx (·.start))),
    ("doc", toJson (if isCommandKind [`moduleDoc] stx then span? stx else none)),
    ("declarations", toJson printed.flatten), ("messages", toJson messages)]
  return (stx, report, state)

def checkCommands (input : Parser.InputContext) (state : Frontend.State) : PrintM Json := do
  let mut state := state
  let mut commands := #[]
  repeat
    let (stx, report, next) ← checkCommand input state
    state := next
    commands := commands.push report
    if Parser.isTerminalCommand stx then break
  let env := state.commandState.env
  return Json.mkObj <| (← traceParts env) ++ [
    ("module", toJson (toString env.mainModule)), ("commands", toJson commands),
    ("constants", ← describeAll env)]

/-- Reads `-Dname=value` flags. Each is weak: one that no import declares is ignored. -/
def parseOptions (flags : List String) : IO Options := do
  let mut options : Options := {}
  for flag in "-Dlinter.unusedSimpArgs=false" :: flags do
    let name :: value := ("-D".intercalate (flag.splitOn "-D").tail).splitOn "=" | continue
    let name := `weak ++ name.toName.replacePrefix `weak .anonymous
    options := options.set name ("=".intercalate value)
  -- Proofs checked in the background would report after their command is read.
  return (← Language.Lean.reparseOptions options).setBool `Elab.async false

def readSource (file : String) : IO String := do
  let bytes ← IO.FS.readBinFile file
  let hasBom := (bytes.extract 0 3).toList == [0xEF, 0xBB, 0xBF]
  let some text := String.fromUTF8? (if hasBom then bytes.extract 3 bytes.size else bytes)
    | throw (IO.userError s!"{file} is not UTF-8")
  return text

def extract (file : String) (module : Name) (own : SearchPath) (flags : List String) : IO Json := do
  let input := Parser.mkInputContext (← readSource file) file
  let (header, parserState, log) ← Parser.parseHeader input
  -- A `module` file sees imported docstrings only in the editor's mode.
  let (env, log) ← processHeader header (({} : Options).setBool `Elab.inServer true) log input
  if log.hasErrors then
    throw (IO.userError (String.join (← log.toList.mapM (·.toString))))
  let commandState := Command.mkState (env.setMainModule module) {} (← parseOptions flags)
  -- Linters are slow, and they only warn.
  Command.lintersRef.set #[]
  let modules ← env.header.moduleNames.mapM fun name =>
    own.anyM fun library => (modToFilePath library name "olean").pathExists
  (checkCommands input { commandState, parserState, cmdPos := parserState.pos } ⟨modules⟩).run' {}

end Proofmill

unsafe def main (arguments : List String) : IO UInt32 := do
  let file :: module :: own :: output :: flags := arguments
    | IO.eprintln "usage: extractor FILE MODULE_NAME OWN_LIBRARIES OUTPUT_PATH [-D...]"; return 2
  let own := if own.isEmpty then [] else System.SearchPath.parse own
  try
    initSearchPath (← findSysroot)
    enableInitializersExecution
    IO.FS.writeFile output (← Proofmill.extract file module.toName own flags).compress
    return 0
  catch error =>
    IO.eprintln error
    return 1
