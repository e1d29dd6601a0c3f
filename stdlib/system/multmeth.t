#charset "us-ascii"

// Chooses among the definitions of a multi-method. Compiled code calls the _multiMethod functions.
//
// With -D MULTMETH_STATIC_INHERITED, `inherited` goes by the parameter types of the definition that
// uses it, and not by the arguments.

#include "tads.h"

_multiMethodRegistry: object
    // The root _MultiMethodNode of each multi-method.
    rootTab_ = static new LookupTable(32, 64)

    // The multi-method, and the parameter types, of each definition.
    baseFuncTab_ = static new LookupTable(32, 64)
    funcParamTab_ = static new LookupTable(32, 64)

    // The name of each multi-method, for messages.
    funcNameTab_ = static new LookupTable(32, 64)
;

// A multi-method is a tree with one level for each parameter and one branch for each type.
class _MultiMethodNode: object
    // The definitions whose parameters end here, without `...` and with it.
    exactFunc_ = nil
    varargsFunc_ = nil

    // The branch for a program's class is stored on that class, under this property, so that
    // ordinary inheritance finds the nearest one.
    branchProp_ = nil

    // [class, branch] for intrinsic classes, each before its superclasses.
    intrinsicBranches_ = []

    untypedBranch_ = nil

    // The branch for a parameter's type, made if need be.
    branchFor_(type)
    {
        if (type == nil)
            return untypedBranch_ = untypedBranch_ ?? new _MultiMethodNode();

        if (IntrinsicClass.isIntrinsicClass(type))
        {
            local entry = intrinsicBranches_.valWhich({entry: entry[1] == type});
            if (entry == nil)
            {
                entry = [type, new _MultiMethodNode()];
                local place = intrinsicBranches_.indexWhich({other: type.ofKind(other[1])});
                intrinsicBranches_ = intrinsicBranches_.insertAt(
                    place ?? (intrinsicBranches_.length() + 1), entry);
            }
            return entry[2];
        }

        branchProp_ = branchProp_ ?? t3AllocProp();
        if (!type.propDefined(branchProp_, PropDefDirectly))
            type.(branchProp_) = new _MultiMethodNode();
        return type.(branchProp_);
    }

    // The best definition for args[index] onwards, among those that accept(definition) allows.
    // Earlier arguments weigh more: a branch is given up only if nothing along it fits.
    bestFunc_(args, index, accept)
    {
        local found = index > args.length()
            ? _multiMethodOffer(exactFunc_, accept)
            : bestInBranches_(args, index, accept);
        return found ?? _multiMethodOffer(varargsFunc_, accept);
    }

    bestInBranches_(args, index, accept)
    {
        local value = args[index], found;
        if (dataType(value) is in (TypeObject, TypeSString, TypeList))
        {
            local type = branchProp_ == nil ? nil : value.propDefined(branchProp_, PropDefGetClass);
            for (; type != nil; type = value.propInherited(branchProp_, value, type, PropDefGetClass))
            {
                if ((found = type.(branchProp_).bestFunc_(args, index + 1, accept)) != nil)
                    return found;
            }
            foreach (local entry in intrinsicBranches_)
            {
                if (value.ofKind(entry[1])
                    && (found = entry[2].bestFunc_(args, index + 1, accept)) != nil)
                    return found;
            }
        }
        return untypedBranch_ == nil ? nil : untypedBranch_.bestFunc_(args, index + 1, accept);
    }
;

_multiMethodOffer(definition, accept)
{
    return definition != nil && (accept == nil || accept(definition)) ? definition : nil;
}

// Adds a definition. Each of its types is a class, nil for any value, or a final '...'.
_multiMethodRegister(base, definition, types)
{
    local registry = _multiMethodRegistry;
    local varargs = types != [] && types[types.length()] == '...';
    if (varargs)
        types = types.sublist(1, types.length() - 1);
    registry.baseFuncTab_[definition] = base;
    registry.funcParamTab_[definition] = types;

    local node = registry.rootTab_[base] ?? new _MultiMethodNode();
    registry.rootTab_[base] = node;
    foreach (local type in types)
        node = node.branchFor_(type);
    node.(varargs ? &varargsFunc_ : &exactFunc_) = definition;
}

// Follows the last registration. Notes the names, since a release build loses its symbol table.
_multiMethodBuildBindings()
{
    local registry = _multiMethodRegistry;
    local symbols = registry.rootTab_.getEntryCount() > 0 ? t3GetGlobalSymbols() : nil;
    if (symbols == nil)
        return;
    symbols.forEachAssoc(function(symbol, value)
    {
        if (dataType(value) == TypeFuncPtr && registry.rootTab_.isKeyPresent(value))
            registry.funcNameTab_[value] = symbol;
    });
}

_multiMethodCall(base, args)
{
    local definition = _multiMethodRegistry.rootTab_[base].bestFunc_(args, 1, nil);
    if (definition == nil)
        throw new UnboundMultiMethod(base, args);
    return definition(args...);
}

// Calls the definition that comes after the current one.
_multiMethodCallInherited(current, [args])
{
#ifdef MULTMETH_STATIC_INHERITED
    local selectors = _multiMethodRegistry.funcParamTab_[current];
#else
    local selectors = args;
#endif
    local passedCurrent = nil;
    local root = _multiMethodRegistry.rootTab_[_multiMethodRegistry.baseFuncTab_[current]];
    local definition = root.bestFunc_(selectors, 1, function(candidate)
    {
        if (passedCurrent)
            return true;
        passedCurrent = candidate == current;
        return nil;
    });
    if (definition == nil)
        throw new UnboundInheritedMultiMethod(current, args);
    return definition(args...);
}

// The definition that a call with these arguments would reach, or nil.
getMultiMethodPointer(base, [args])
{
    local root = _multiMethodRegistry.rootTab_[base];
    return root == nil ? nil : root.bestFunc_(args, 1, nil);
}

// No definition fits the arguments.
class UnboundMultiMethod: Exception
    func_ = nil
    args_ = []
    name_ = ''

    construct(callee, args)
    {
        func_ = callee;
        args_ = args;
        name_ = _multiMethodRegistry.funcNameTab_[callee];
    }

    displayException() { "Unbound multi-method \"<<name_>>\" (<<args_.length()>> argument(s))"; }
;

// No further definition fits the arguments of `inherited`.
class UnboundInheritedMultiMethod: UnboundMultiMethod
    displayException()
    {
        "No inherited multi-method for \"<<name_>>\" (<<args_.length()>> arguments(s))";
    }
;
