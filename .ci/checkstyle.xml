<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">

<!-- Layout is google-java-format's job. These are the rules that a formatter cannot apply. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <property name="fileExtensions" value="java"/>

  <module name="FileLength">
    <property name="max" value="600"/>
  </module>
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="SuppressWarningsFilter"/>

  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>

    <!-- Imports -->
    <module name="AvoidStarImport"/>
    <module name="IllegalImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <!-- Names. Members that Scala defines for us have a $ in theirs. -->
    <module name="ConstantName"/>
    <module name="LambdaParameterName"/>
    <module name="LocalFinalVariableName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName">
      <property name="format" value="^[a-z][a-zA-Z0-9]*(_?\$[\w$]*)?$"/>
    </module>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="RecordComponentName"/>
    <module name="TypeName">
      <property name="format" value="^[A-Z][a-zA-Z0-9]*(?&lt;!Util|Utils|Helper|Manager|Impl)$"/>
    </module>

    <!-- Structure -->
    <module name="ArrayTypeStyle"/>
    <module name="DefaultComesLast"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="OuterTypeFilename"/>
    <module name="UpperEll"/>

    <!-- Likely mistakes -->
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="NoFinalizer"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>

    <!-- Comments -->
    <module name="InvalidJavadocPosition"/>
    <module name="NonEmptyAtclauseDescription"/>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME|XXX)\b"/>
    </module>
  </module>
</module>
