<?xml version="1.0"?>
<ruleset name="wordpress-go">
    <!-- This one runs php -l. -->
    <rule ref="Generic.PHP.Syntax"/>
    <rule ref="Generic.CodeAnalysis.EmptyStatement"/>
    <rule ref="Generic.CodeAnalysis.UnconditionalIfStatement"/>
    <rule ref="Generic.PHP.DeprecatedFunctions"/>
    <rule ref="PSR12">
        <!-- The files are scripts and plugins, which no autoloader reads: each declares things and then uses them. -->
        <exclude name="PSR1.Files.SideEffects"/>
        <exclude name="PSR1.Classes.ClassDeclaration.MissingNamespace"/>
        <exclude name="PSR12.Files.FileHeader.SpacingAfterBlock"/>
    </rule>
    <rule ref="Generic.Files.LineLength">
        <properties>
            <property name="lineLimit" value="160"/>
        </properties>
    </rule>
</ruleset>
