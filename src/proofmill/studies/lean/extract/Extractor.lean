import Lean

/-!
# Proofmill's extractor

    extractor FILE MODULE_NAME OUTPUT_PATH [-Dname=value ...]

Checks `FILE` one command at a time and writes its theorems as JSON, which `trace.py` reads.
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
  isTacticKind stx [`«tactic_<;>_», `orelse] ||
    ["(", "first", "try", "solve", "repeat", "repeat'", "repeat1'", "iterate", "all_goals",
      "any_goals", "focus", "classical", "open", "set_option", "unhygienic", "with_reducible",
      "with_reducible_and_instances", "with_unfolding_all"].contains stx[0].getAtomVal

/-! ## What Lean recorded -/

structure Goal where
  ctx : ContextInfo
  id : MVarId

/-- One run of a tactic. -/
structure Run where
  before : List Goal
  after : List Goal

/-- Joins two runs of one tactic, side by side (`<;>`) or one after the other (`repeat`). -/
def Run.merge (first second : Run) : Run :=
  let without (goals others : List Goal) := goals.filter fun goal => others.all (·.id != goal.id)
  { before := first.before ++ without second.before (first.before ++ first.after)
    after := without first.after second.before ++ second.after }

/-- The parts of one command's info trees that took effect, by their place in the source. -/
structure Index where
  runs : Std.HashMap (Span × Name) Run := {}
  /-- The outermost term at each place. -/
  terms : Std.HashMap Span (ContextInfo × TermInfo) := {}
  /-- The constants that the source names. -/
  mentions : Array (Nat × Name) := #[]
  /-- The variables and constants that the source introduces. -/
  binders : Array (Nat × ContextInfo × TermInfo) := #[]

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
      after := info.goalsAfter.map (⟨{ ctx with mctx := info.mctxAfter }, ·⟩) }
  let run := (index.runs.get? key).elim run (·.merge run)
  { index with runs := index.runs.insert key run }

def Index.addTerm (index : Index) (ctx : ContextInfo) (info : TermInfo) : Index := Id.run do
  if info.isBinder then
    let some span := span? info.stx (written := false) | return index
    return { index with binders := index.binders.push (span.start, ctx, info) }
  let some span := span? info.stx | return index
  let mut index := { index with terms := index.terms.insertIfNew span (ctx, info) }
  let names := [`ident, `Lean.Parser.Term.identProj, `Lean.Parser.Term.dotIdent]
  if names.contains info.stx.getKind then
    if let .const name _ := info.expr.consumeMData.getAppFn then
      index := { index with mentions := index.mentions.push (span.start, name) }
  return index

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
      | none => descend index children running
    | .ofTermInfo term => descend (index.addTerm ctx term) children.toList running
    | _ => descend index children.toList running
  | _, _ => index

/-- A new goal `type`, so that a term's task prints like a tactic's. -/
def goalFor (ctx : ContextInfo) (lctx : LocalContext) (type : MetaM Expr) : IO (List Goal) :=
  let make := ctx.runMetaM lctx do
    let goal ← Meta.mkFreshExprMVar (← type)
    return [⟨{ ctx with mctx := ← getMCtx }, goal.mvarId!⟩]
  make <|> pure []

def Index.termGoal (index : Index) (term : Syntax) : IO (List Goal) := do
  let some (ctx, info) := span? term >>= index.terms.get? | return []
  goalFor ctx info.lctx (info.expectedType?.elim (Meta.inferType info.expr) pure)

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
  else inner.under stx kind ⟨inner.firstGoals, inner.firstGoals⟩ (isCase := isCase)

def tacticStep (stx : Syntax) (run : Run) (inner : Found) : Found :=
  let kind := keyword stx
  if ["·", "case", "next"].contains kind then
    let taken := run.before.filter fun goal => run.after.all (·.id != goal.id)
    -- Solving a goal can solve later ones by unification, and those are not this case.
    let taken := taken.take (max 1 inner.firstGoals.length)
    inner.under stx kind ⟨taken, inner.firstGoals⟩ (focuses := true)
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
  return if goals.isEmpty then inner else inner.under stx "calc_step" ⟨goals, []⟩

end

/-- The steps of what follows a statement. `claim` is the goal if Lean recorded none. -/
def proofSteps (index : Index) (value : Syntax) (claim : List Goal) : IO (Array Step) := do
  let simple := value.isOfKind `Lean.Parser.Command.declValSimple
  let body := if simple then value[1] else value
  if isBy body then return (← stepsIn index value).steps
  let goals ← if simple then index.termGoal body else pure []
  let goals := if goals.isEmpty then claim else goals
  if goals.isEmpty then return #[]
  let kind := if body.isOfKind `Lean.calc then "calc" else "term"
  let proof := (← stepsIn index body).under body kind ⟨goals, []⟩
  let suffix ← stepsIn index (mkNullNode (if simple then value.getArgs.extract 2 4 else #[]))
  return (proof ++ suffix).steps

/-! ## Printing -/

structure Printed where
  /-- One step's after-goals are mostly the next one's before-goals. -/
  goals : Std.HashMap UInt64 String := {}
  /-- Every constant that was used. Each is described once, at the end. -/
  constants : NameSet := {}

abbrev PrintM := StateRefT Printed IO

def width := 100

/-- A hash of all that the goal's text depends on. Its id is not enough: holes get filled. -/
def fingerprint (goal : MVarId) : MetaM UInt64 := do
  let decl ← goal.getDecl
  decl.lctx.foldlM (init := hash (goal.name, decl.userName, ← instantiateMVars decl.type))
    fun sum hyp => do
      let value ← hyp.value?.mapM instantiateMVars
      return hash (sum, hyp.userName, ← instantiateMVars hyp.type, value)

def Goal.print (goal : Goal) : PrintM Json := do
  let known := (← get).goals
  let print := goal.ctx.runMetaM {} do
    let key ← fingerprint goal.id
    if let some text := known.get? key then return (key, text)
    return (key, (← Meta.ppGoal goal.id).pretty width)
  let (key, text) ← (print <|> pure (0, "(Lean could not print this goal)") : IO _)
  modify fun printed => { printed with goals := printed.goals.insert key text }
  return Json.mkObj [("id", toString goal.id.name), ("text", text)]

def useConstants (names : Array Name) : PrintM Json := do
  modify fun printed => { printed with constants := names.foldl (·.insert ·) printed.constants }
  return toJson (names.map toString)

def Step.print (step : Step) (index : Index) : PrintM Json := do
  let own := index.mentions.filter fun (position, _) =>
    step.span.contains position && !step.holes.any (·.contains position)
  return Json.mkObj [
    ("span", toJson step.span), ("holes", toJson step.holes), ("kind", step.kind),
    ("depth", toJson step.depth), ("focuses", step.focuses),
    ("before", toJson (← step.run.before.mapM Goal.print)),
    ("after", toJson (← step.run.after.mapM Goal.print)),
    ("premises", ← useConstants ((own.qsort (·.1 < ·.1)).map (·.2)))]

def userName (name : Name) : Name := (privateToUserName? name).getD name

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

/-- Connectives, equality, notation classes and the first data types need no explaining. -/
def basicModules := [`Init.Prelude, `Init.Core, `Init.Notation, `Init.Coe, `Init.Data.Cast]

def describe? (name : Name) : MetaM (Option Json) := do
  let env ← getEnv
  let some info := env.find? name | return none
  let module := (env.getModuleIdxFor? name).elim env.mainModule (env.header.moduleNames[·.toNat]!)
  -- In a `module` file an imported theorem looks like an axiom, so go by its type.
  let isFact ← Meta.isProp info.type
  if (userName name).isInternalDetail || (← Meta.isInstance name) then return none
  if !isFact && basicModules.contains module then return none
  return Json.mkObj [
    ("name", toString (userName name)), ("is_fact", isFact), ("signature", ← signature name),
    ("body", toJson (← if isFact then pure none else body? info)),
    ("doc", toJson (← findDocString? env name)), ("module", toString module)]

/-- Prints outside any namespace, so that the text is the same whichever proof asked for it. -/
def describeAll (env : Environment) (names : NameSet) : IO Json := do
  let described ← names.toList.filterMapM fun name => do
    let json? ← PPContext.runMetaM { env } (describe? name) <|> pure none
    return json?.map (toString name, ·)
  return Json.mkObj described

/-! ## Declarations -/

structure Declaration where
  /-- With its docstring, attributes and modifiers. -/
  whole : Syntax
  /-- The node that holds the keyword, the name, the statement and the proof. -/
  core : Syntax
  keyword : Syntax

/-- Goes by keyword and not by kind, since each library declares `lemma` in its own way. -/
partial def declarationsIn (stx : Syntax) (parent := Syntax.missing) : Array Declaration :=
  if stx.isQuot then #[] else
  match stx.getArgs.find? (["theorem", "lemma", "example"].contains ·.getAtomVal) with
  | some keyword =>
    let modified := parent[0].isOfKind `Lean.Parser.Command.declModifiers
    #[{ whole := if modified then parent else stx, core := stx, keyword }]
  | none =>
    let parts := if stx.isOfKind choiceKind then #[stx[0]] else stx.getArgs
    parts.foldl (· ++ declarationsIn · stx) #[]

def Declaration.part (decl : Declaration) (kinds : List Name) : Syntax :=
  let wanted (stx : Syntax) := kinds.any (stx.isOfKind <| `Lean.Parser.Command ++ ·)
  (decl.core.getArgs.find? wanted).getD .missing

/-- The name that a declaration would have had, if Lean had accepted its statement. -/
def intendedName (namespace_ : Name) (written : Name) : Name :=
  if written.getRoot == `_root_ then written.replacePrefix `_root_ .anonymous
  else namespace_ ++ written

def Declaration.print (decl : Declaration) (index : Index) (namespace_ : Name) : PrintM Json := do
  let value := decl.part [`declValSimple, `declValEqns, `whereStructInst]
  let span := (span? decl.whole).getD default
  let head : Span := ⟨span.start, (span? value).elim span.stop (·.start)⟩
  let binders := index.binders.filter (head.contains ·.1) |>.map (·.2)
  let declared? := binders.findSome? fun (ctx, info) =>
    info.expr.constName? >>= ctx.env.find? |>.map (ctx, ·)
  let written := (decl.core.getArgs.find? Syntax.isIdent).getD (decl.part [`declId])[0]
  let mut name := intendedName namespace_ written.getId
  let mut claim := []
  let mut definitions := #[]
  let mut signature? : Option String := none
  if let some (ctx, constant) := declared? then
    name := userName constant.name
    claim ← goalFor ctx {} (pure constant.type)
    definitions := constant.type.getUsedConstants
    -- Section variables come first, and the written statement does not show them.
    if let .forallE first .. := constant.type then
      unless first.hasMacroScopes || binders.any (·.2.stx.getId == first) do
        signature? := (← (ctx.runMetaM {} (signature constant.name)).toBaseIO).toOption
  let steps ← if value.isMissing then pure #[] else proofSteps index value claim
  let doc := decl.whole[0].find? (·.isOfKind `Lean.Parser.Command.docComment)
  return Json.mkObj [
    ("name", if decl.keyword.getAtomVal == "example" then .null else toString name),
    ("span", toJson span), ("doc", toJson (doc >>= (span? ·))),
    ("head", toJson { head with start := (span? decl.keyword).elim span.start (·.start) }),
    ("signature", toJson signature?), ("definitions", ← useConstants definitions),
    ("has_sorry", declared?.any (·.2.value? (allowOpaque := true) |>.any Expr.hasSorry)),
    ("steps", toJson (← steps.mapM (·.print index)))]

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
  let theorems ← declarations.mapM (·.print index scope.currNamespace)
  modify ({ · with goals := {} })
  let messages := (← complaints input parseLog) ++ (← complaints input state.commandState.messages)
  let report := Json.mkObj [
    ("start", toJson ((span? stx).elim parserState.pos.byteIdx (·.start))),
    ("theorems", toJson theorems), ("messages", toJson messages)]
  return (stx, report, state)

def checkCommands (input : Parser.InputContext) (state : Frontend.State) : PrintM Json := do
  let mut state := state
  let mut commands := #[]
  repeat
    let (stx, report, next) ← checkCommand input state
    state := next
    commands := commands.push report
    if Parser.isTerminalCommand stx then break
  let constants ← describeAll state.commandState.env (← get).constants
  return Json.mkObj [("commands", toJson commands), ("constants", constants)]

/-- Reads `-Dname=value` flags. Each is weak: one that no import declares is ignored. -/
def parseOptions (flags : List String) : IO Options := do
  let mut options : Options := {}
  -- These linters are slow, and they only warn.
  for flag in ["-Dlinter.unusedVariables=false", "-Dlinter.unusedSimpArgs=false"] ++ flags do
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

def extract (file : String) (module : Name) (flags : List String) : IO Json := do
  let input := Parser.mkInputContext (← readSource file) file
  let (header, parserState, log) ← Parser.parseHeader input
  -- A `module` file sees imported docstrings only in the editor's mode.
  let (env, log) ← processHeader header (({} : Options).setBool `Elab.inServer true) log input
  if log.hasErrors then
    throw (IO.userError (String.join (← log.toList.mapM (·.toString))))
  let commandState := Command.mkState (env.setMainModule module) {} (← parseOptions flags)
  (checkCommands input { commandState, parserState, cmdPos := parserState.pos }).run' {}

end Proofmill

unsafe def main (arguments : List String) : IO UInt32 := do
  let file :: module :: output :: flags := arguments
    | IO.eprintln "usage: extractor FILE MODULE_NAME OUTPUT_PATH [-Dname=value ...]"; return 2
  try
    initSearchPath (← findSysroot)
    enableInitializersExecution
    IO.FS.writeFile output (← Proofmill.extract file module.toName flags).compress
    return 0
  catch error =>
    IO.eprintln error
    return 1
