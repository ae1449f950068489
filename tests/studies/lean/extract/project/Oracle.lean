import Lean
import Shop.Books

/-!
Reads the dependencies from the built project, in another way than the extractor: by names and not
by places, and with every proof in sight. `WRITTEN` lists the declarations as `module name`.
-/

open Lean

def label (env : Environment) (name : Name) : String :=
  let module := (env.getModuleIdxFor? name).elim .anonymous (env.header.moduleNames[·.toNat]!)
  s!"{module} {(privateToUserName? name).getD name}"

def ownerOf (env : Environment) : Name → Name
  | `instDecidableEqSize => `Size
  | name =>
    let isPart := name == `total.cost || env.isConstructor name ||
      env.isProjectionFn name || isAuxRecursor env name
    if isPart then name.getPrefix else name

partial def visit (env : Environment) (written : List String) (root name : Name) :
    StateM (NameSet × Array String) Unit := do
  if (← get).1.contains name || !(label env name).startsWith "Shop" then return
  modify fun (seen, found) => (seen.insert name, found)
  let owner := ownerOf env name
  if owner != root && written.contains (label env owner) then
    modify fun (seen, found) => (seen, found.push (label env owner))
  else
    for part in (env.find? name).get!.getUsedConstantsAsSet.toList do visit env written root part

run_meta do
  let env ← getEnv
  let written := ((← IO.getEnv "WRITTEN").getD "").splitOn ","
  for (module, data) in env.header.moduleNames.zip env.header.moduleData do
    unless module.getRoot == `Shop do continue
    for info in data.constants do
      unless written.contains (label env info.name) do continue
      let reach (names : Array Name) := (names.forM (visit env written info.name) |>.run ({}, #[])).2.2
      let stated := if info matches .thmInfo _ then info.type.getUsedConstants else #[info.name]
      IO.println <| Json.compress <| Json.mkObj [
        ("name", label env info.name), ("uses", toJson (reach #[info.name])),
        ("stated", toJson (reach stated)), ("axioms", toJson (← collectAxioms info.name))]
