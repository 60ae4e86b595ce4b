/*! @license intl-messageformat (c) Oath Inc., BSD-3-Clause; @formatjs (c) FormatJS, MIT */
document.querySelector(`home-assistant`)&&await customElements.whenDefined(`home-assistant`);
/**
* @license
* Copyright 2019 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/
var o=globalThis,ee=o.ShadowRoot&&(o.ShadyCSS===void 0||o.ShadyCSS.nativeShadow)&&`adoptedStyleSheets`in Document.prototype&&`replace`in CSSStyleSheet.prototype,te=Symbol(),re=new WeakMap,i=class{constructor(e,t,n){if(this._$cssResult$=!0,n!==te)throw Error("CSSResult is not constructable. Use `unsafeCSS` or `css` instead.");this.cssText=e,this.t=t}get styleSheet(){let e=this.o,t=this.t;if(ee&&e===void 0){let n=t!==void 0&&t.length===1;n&&(e=re.get(t)),e===void 0&&((this.o=e=new CSSStyleSheet).replaceSync(this.cssText),n&&re.set(t,e))}return e}toString(){return this.cssText}},a=e=>new i(typeof e==`string`?e:e+``,void 0,te),e=(e,...t)=>new i(e.length===1?e[0]:t.reduce((t,n,r)=>t+(e=>{if(!0===e._$cssResult$)return e.cssText;if(typeof e==`number`)return e;throw Error(`Value passed to 'css' function must be a 'css' function result: `+e+`. Use 'unsafeCSS' to pass non-literal values, but take care to ensure page security.`)})(n)+e[r+1],e[0]),e,te),s=(e,t)=>{if(ee)e.adoptedStyleSheets=t.map(e=>e instanceof CSSStyleSheet?e:e.styleSheet);else for(let n of t){let t=document.createElement(`style`),r=o.litNonce;r!==void 0&&t.setAttribute(`nonce`,r),t.textContent=n.cssText,e.appendChild(t)}},c=ee?e=>e:e=>e instanceof CSSStyleSheet?(e=>{let t=``;for(let n of e.cssRules)t+=n.cssText;return a(t)})(e):e,
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/{is:l,defineProperty:u,getOwnPropertyDescriptor:d,getOwnPropertyNames:f,getOwnPropertySymbols:p,getPrototypeOf:m}=Object,t=globalThis,n=t.trustedTypes,ne=n?n.emptyScript:``,r=t.reactiveElementPolyfillSupport,h=(e,t)=>e,ie={toAttribute(e,t){switch(t){case Boolean:e=e?ne:null;break;case Object:case Array:e=e==null?e:JSON.stringify(e)}return e},fromAttribute(e,t){let n=e;switch(t){case Boolean:n=e!==null;break;case Number:n=e===null?null:Number(e);break;case Object:case Array:try{n=JSON.parse(e)}catch{n=null}}return n}},ae=(e,t)=>!l(e,t),oe={attribute:!0,type:String,converter:ie,reflect:!1,useDefault:!1,hasChanged:ae};Symbol.metadata??=Symbol(`metadata`),t.litPropertyMetadata??=new WeakMap;var g=class extends HTMLElement{static addInitializer(e){this._$Ei(),(this.l??=[]).push(e)}static get observedAttributes(){return this.finalize(),this._$Eh&&[...this._$Eh.keys()]}static createProperty(e,t=oe){if(t.state&&(t.attribute=!1),this._$Ei(),this.prototype.hasOwnProperty(e)&&((t=Object.create(t)).wrapped=!0),this.elementProperties.set(e,t),!t.noAccessor){let n=Symbol(),r=this.getPropertyDescriptor(e,n,t);r!==void 0&&u(this.prototype,e,r)}}static getPropertyDescriptor(e,t,n){let{get:r,set:i}=d(this.prototype,e)??{get(){return this[t]},set(e){this[t]=e}};return{get:r,set(t){let a=r?.call(this);i?.call(this,t),this.requestUpdate(e,a,n)},configurable:!0,enumerable:!0}}static getPropertyOptions(e){return this.elementProperties.get(e)??oe}static _$Ei(){if(this.hasOwnProperty(h(`elementProperties`)))return;let e=m(this);e.finalize(),e.l!==void 0&&(this.l=[...e.l]),this.elementProperties=new Map(e.elementProperties)}static finalize(){if(this.hasOwnProperty(h(`finalized`)))return;if(this.finalized=!0,this._$Ei(),this.hasOwnProperty(h(`properties`))){let e=this.properties,t=[...f(e),...p(e)];for(let n of t)this.createProperty(n,e[n])}let e=this[Symbol.metadata];if(e!==null){let t=litPropertyMetadata.get(e);if(t!==void 0)for(let[e,n]of t)this.elementProperties.set(e,n)}this._$Eh=new Map;for(let[e,t]of this.elementProperties){let n=this._$Eu(e,t);n!==void 0&&this._$Eh.set(n,e)}this.elementStyles=this.finalizeStyles(this.styles)}static finalizeStyles(e){let t=[];if(Array.isArray(e)){let n=new Set(e.flat(1/0).reverse());for(let e of n)t.unshift(c(e))}else e!==void 0&&t.push(c(e));return t}static _$Eu(e,t){let n=t.attribute;return!1===n?void 0:typeof n==`string`?n:typeof e==`string`?e.toLowerCase():void 0}constructor(){super(),this._$Ep=void 0,this.isUpdatePending=!1,this.hasUpdated=!1,this._$Em=null,this._$Ev()}_$Ev(){this._$ES=new Promise(e=>this.enableUpdating=e),this._$AL=new Map,this._$E_(),this.requestUpdate(),this.constructor.l?.forEach(e=>e(this))}addController(e){(this._$EO??=new Set).add(e),this.renderRoot!==void 0&&this.isConnected&&e.hostConnected?.()}removeController(e){this._$EO?.delete(e)}_$E_(){let e=new Map,t=this.constructor.elementProperties;for(let n of t.keys())this.hasOwnProperty(n)&&(e.set(n,this[n]),delete this[n]);e.size>0&&(this._$Ep=e)}createRenderRoot(){let e=this.shadowRoot??this.attachShadow(this.constructor.shadowRootOptions);return s(e,this.constructor.elementStyles),e}connectedCallback(){this.renderRoot??=this.createRenderRoot(),this.enableUpdating(!0),this._$EO?.forEach(e=>e.hostConnected?.())}enableUpdating(e){}disconnectedCallback(){this._$EO?.forEach(e=>e.hostDisconnected?.())}attributeChangedCallback(e,t,n){this._$AK(e,n)}_$ET(e,t){let n=this.constructor.elementProperties.get(e),r=this.constructor._$Eu(e,n);if(r!==void 0&&!0===n.reflect){let i=(n.converter?.toAttribute===void 0?ie:n.converter).toAttribute(t,n.type);this._$Em=e,i==null?this.removeAttribute(r):this.setAttribute(r,i),this._$Em=null}}_$AK(e,t){let n=this.constructor,r=n._$Eh.get(e);if(r!==void 0&&this._$Em!==r){let e=n.getPropertyOptions(r),i=typeof e.converter==`function`?{fromAttribute:e.converter}:e.converter?.fromAttribute===void 0?ie:e.converter;this._$Em=r;let a=i.fromAttribute(t,e.type);this[r]=a??this._$Ej?.get(r)??a,this._$Em=null}}requestUpdate(e,t,n,r=!1,i){if(e!==void 0){let a=this.constructor;if(!1===r&&(i=this[e]),n??=a.getPropertyOptions(e),!((n.hasChanged??ae)(i,t)||n.useDefault&&n.reflect&&i===this._$Ej?.get(e)&&!this.hasAttribute(a._$Eu(e,n))))return;this.C(e,t,n)}!1===this.isUpdatePending&&(this._$ES=this._$EP())}C(e,t,{useDefault:n,reflect:r,wrapped:i},a){n&&!(this._$Ej??=new Map).has(e)&&(this._$Ej.set(e,a??t??this[e]),!0!==i||a!==void 0)||(this._$AL.has(e)||(this.hasUpdated||n||(t=void 0),this._$AL.set(e,t)),!0===r&&this._$Em!==e&&(this._$Eq??=new Set).add(e))}async _$EP(){this.isUpdatePending=!0;try{await this._$ES}catch(e){Promise.reject(e)}let e=this.scheduleUpdate();return e!=null&&await e,!this.isUpdatePending}scheduleUpdate(){return this.performUpdate()}performUpdate(){if(!this.isUpdatePending)return;if(!this.hasUpdated){if(this.renderRoot??=this.createRenderRoot(),this._$Ep){for(let[e,t]of this._$Ep)this[e]=t;this._$Ep=void 0}let e=this.constructor.elementProperties;if(e.size>0)for(let[t,n]of e){let{wrapped:e}=n,r=this[t];!0!==e||this._$AL.has(t)||r===void 0||this.C(t,void 0,n,r)}}let e=!1,t=this._$AL;try{(e=this.shouldUpdate(t))?(this.willUpdate(t),this._$EO?.forEach(e=>e.hostUpdate?.()),this.update(t)):this._$EM()}catch(t){throw e=!1,this._$EM(),t}e&&this._$AE(t)}willUpdate(e){}_$AE(e){this._$EO?.forEach(e=>e.hostUpdated?.()),this.hasUpdated||(this.hasUpdated=!0,this.firstUpdated(e)),this.updated(e)}_$EM(){this._$AL=new Map,this.isUpdatePending=!1}get updateComplete(){return this.getUpdateComplete()}getUpdateComplete(){return this._$ES}shouldUpdate(e){return!0}update(e){this._$Eq&&=this._$Eq.forEach(e=>this._$ET(e,this[e])),this._$EM()}updated(e){}firstUpdated(e){}};g.elementStyles=[],g.shadowRootOptions={mode:`open`},g[h(`elementProperties`)]=new Map,g[h(`finalized`)]=new Map,r?.({ReactiveElement:g}),(t.reactiveElementVersions??=[]).push(`2.1.2`);
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/
var se=globalThis,ce=e=>e,le=se.trustedTypes,ue=le?le.createPolicy(`lit-html`,{createHTML:e=>e}):void 0,de=`$lit$`,_=`lit$${Math.random().toFixed(9).slice(2)}$`,et=`?`+_,tt=`<${et}>`,v=document,y=()=>v.createComment(``),b=e=>e===null||typeof e!=`object`&&typeof e!=`function`,nt=Array.isArray,rt=e=>nt(e)||typeof e?.[Symbol.iterator]==`function`,it=`[ 	
\f\r]`,x=/<(?:(!--|\/[^a-zA-Z])|(\/?[a-zA-Z][^>\s]*)|(\/?$))/g,at=/-->/g,ot=/>/g,S=RegExp(`>|${it}(?:([^\\s"'>=/]+)(${it}*=${it}*(?:[^ 	
\f\r"'\`<>=]|("|')|))|$)`,`g`),st=/'/g,ct=/"/g,lt=/^(?:script|style|textarea|title)$/i,ut=e=>(t,...n)=>({_$litType$:e,strings:t,values:n}),C=ut(1),w=ut(2),T=Symbol.for(`lit-noChange`),E=Symbol.for(`lit-nothing`),dt=new WeakMap,D=v.createTreeWalker(v,129);function en(e,t){if(!nt(e)||!e.hasOwnProperty(`raw`))throw Error(`invalid template strings array`);return ue===void 0?t:ue.createHTML(t)}var tn=(e,t)=>{let n=e.length-1,r=[],i,a=t===2?`<svg>`:t===3?`<math>`:``,o=x;for(let t=0;t<n;t++){let n=e[t],s,c,l=-1,u=0;for(;u<n.length&&(o.lastIndex=u,(c=o.exec(n))!==null);)u=o.lastIndex,o===x?c[1]===`!--`?o=at:c[1]===void 0?c[2]===void 0?c[3]!==void 0&&(o=S):(lt.test(c[2])&&(i=RegExp(`</`+c[2],`g`)),o=S):o=ot:o===S?c[0]===`>`?(o=i??x,l=-1):c[1]===void 0?l=-2:(l=o.lastIndex-c[2].length,s=c[1],o=c[3]===void 0?S:c[3]===`"`?ct:st):o===ct||o===st?o=S:o===at||o===ot?o=x:(o=S,i=void 0);let d=o===S&&e[t+1].startsWith(`/>`)?` `:``;a+=o===x?n+tt:l>=0?(r.push(s),n.slice(0,l)+de+n.slice(l)+_+d):n+_+(l===-2?t:d)}return[en(e,a+(e[n]||`<?>`)+(t===2?`</svg>`:t===3?`</math>`:``)),r]},nn=class e{constructor({strings:t,_$litType$:n},r){let i;this.parts=[];let a=0,o=0,s=t.length-1,c=this.parts,[l,u]=tn(t,n);if(this.el=e.createElement(l,r),D.currentNode=this.el.content,n===2||n===3){let e=this.el.content.firstChild;e.replaceWith(...e.childNodes)}for(;(i=D.nextNode())!==null&&c.length<s;){if(i.nodeType===1){if(i.hasAttributes())for(let e of i.getAttributeNames())if(e.endsWith(de)){let t=u[o++],n=i.getAttribute(e).split(_),r=/([.?@])?(.*)/.exec(t);c.push({type:1,index:a,name:r[2],strings:n,ctor:r[1]===`.`?an:r[1]===`?`?on:r[1]===`@`?sn:A}),i.removeAttribute(e)}else e.startsWith(_)&&(c.push({type:6,index:a}),i.removeAttribute(e));if(lt.test(i.tagName)){let e=i.textContent.split(_),t=e.length-1;if(t>0){i.textContent=le?le.emptyScript:``;for(let n=0;n<t;n++)i.append(e[n],y()),D.nextNode(),c.push({type:2,index:++a});i.append(e[t],y())}}}else if(i.nodeType===8){if(i.data===et)c.push({type:2,index:a});else{let e=-1;for(;(e=i.data.indexOf(_,e+1))!==-1;)c.push({type:7,index:a}),e+=_.length-1}}a++}}static createElement(e,t){let n=v.createElement(`template`);return n.innerHTML=e,n}};function O(e,t,n=e,r){if(t===T)return t;let i=r===void 0?n._$Cl:n._$Co?.[r],a=b(t)?void 0:t._$litDirective$;return i?.constructor!==a&&(i?._$AO?.(!1),a===void 0?i=void 0:(i=new a(e))._$AT(e,n,r),r===void 0?n._$Cl=i:(n._$Co??=[])[r]=i),i!==void 0&&(t=O(e,i._$AS(e,t.values),i,r)),t}var rn=class{constructor(e,t){this._$AV=[],this._$AN=void 0,this._$AD=e,this._$AM=t}get parentNode(){return this._$AM.parentNode}get _$AU(){return this._$AM._$AU}u(e){let{el:{content:t},parts:n}=this._$AD,r=(e?.creationScope??v).importNode(t,!0);D.currentNode=r;let i=D.nextNode(),a=0,o=0,s=n[0];for(;s!==void 0;){if(a===s.index){let t;s.type===2?t=new k(i,i.nextSibling,this,e):s.type===1?t=new s.ctor(i,s.name,s.strings,this,e):s.type===6&&(t=new cn(i,this,e)),this._$AV.push(t),s=n[++o]}a!==s?.index&&(i=D.nextNode(),a++)}return D.currentNode=v,r}p(e){let t=0;for(let n of this._$AV)n!==void 0&&(n.strings===void 0?n._$AI(e[t]):(n._$AI(e,n,t),t+=n.strings.length-2)),t++}},k=class e{get _$AU(){return this._$AM?._$AU??this._$Cv}constructor(e,t,n,r){this.type=2,this._$AH=E,this._$AN=void 0,this._$AA=e,this._$AB=t,this._$AM=n,this.options=r,this._$Cv=r?.isConnected??!0}get parentNode(){let e=this._$AA.parentNode,t=this._$AM;return t!==void 0&&e?.nodeType===11&&(e=t.parentNode),e}get startNode(){return this._$AA}get endNode(){return this._$AB}_$AI(e,t=this){e=O(this,e,t),b(e)?e===E||e==null||e===``?(this._$AH!==E&&this._$AR(),this._$AH=E):e!==this._$AH&&e!==T&&this._(e):e._$litType$===void 0?e.nodeType===void 0?rt(e)?this.k(e):this._(e):this.T(e):this.$(e)}O(e){return this._$AA.parentNode.insertBefore(e,this._$AB)}T(e){this._$AH!==e&&(this._$AR(),this._$AH=this.O(e))}_(e){this._$AH!==E&&b(this._$AH)?this._$AA.nextSibling.data=e:this.T(v.createTextNode(e)),this._$AH=e}$(e){let{values:t,_$litType$:n}=e,r=typeof n==`number`?this._$AC(e):(n.el===void 0&&(n.el=nn.createElement(en(n.h,n.h[0]),this.options)),n);if(this._$AH?._$AD===r)this._$AH.p(t);else{let e=new rn(r,this),n=e.u(this.options);e.p(t),this.T(n),this._$AH=e}}_$AC(e){let t=dt.get(e.strings);return t===void 0&&dt.set(e.strings,t=new nn(e)),t}k(t){nt(this._$AH)||(this._$AH=[],this._$AR());let n=this._$AH,r,i=0;for(let a of t)i===n.length?n.push(r=new e(this.O(y()),this.O(y()),this,this.options)):r=n[i],r._$AI(a),i++;i<n.length&&(this._$AR(r&&r._$AB.nextSibling,i),n.length=i)}_$AR(e=this._$AA.nextSibling,t){for(this._$AP?.(!1,!0,t);e!==this._$AB;){let t=ce(e).nextSibling;ce(e).remove(),e=t}}setConnected(e){this._$AM===void 0&&(this._$Cv=e,this._$AP?.(e))}},A=class{get tagName(){return this.element.tagName}get _$AU(){return this._$AM._$AU}constructor(e,t,n,r,i){this.type=1,this._$AH=E,this._$AN=void 0,this.element=e,this.name=t,this._$AM=r,this.options=i,n.length>2||n[0]!==``||n[1]!==``?(this._$AH=Array(n.length-1).fill(new String),this.strings=n):this._$AH=E}_$AI(e,t=this,n,r){let i=this.strings,a=!1;if(i===void 0)e=O(this,e,t,0),(a=!b(e)||e!==this._$AH&&e!==T)&&(this._$AH=e);else{let r=e,o,s;for(e=i[0],o=0;o<i.length-1;o++)(s=O(this,r[n+o],t,o))===T&&(s=this._$AH[o]),a||=!b(s)||s!==this._$AH[o],s===E?e=E:e!==E&&(e+=(s??``)+i[o+1]),this._$AH[o]=s}a&&!r&&this.j(e)}j(e){e===E?this.element.removeAttribute(this.name):this.element.setAttribute(this.name,e??``)}},an=class extends A{constructor(){super(...arguments),this.type=3}j(e){this.element[this.name]=e===E?void 0:e}},on=class extends A{constructor(){super(...arguments),this.type=4}j(e){this.element.toggleAttribute(this.name,!!e&&e!==E)}},sn=class extends A{constructor(e,t,n,r,i){super(e,t,n,r,i),this.type=5}_$AI(e,t=this){if((e=O(this,e,t,0)??E)===T)return;let n=this._$AH,r=e===E&&n!==E||e.capture!==n.capture||e.once!==n.once||e.passive!==n.passive,i=e!==E&&(n===E||r);r&&this.element.removeEventListener(this.name,this,n),i&&this.element.addEventListener(this.name,this,e),this._$AH=e}handleEvent(e){typeof this._$AH==`function`?this._$AH.call(this.options?.host??this.element,e):this._$AH.handleEvent(e)}},cn=class{constructor(e,t,n){this.element=e,this.type=6,this._$AN=void 0,this._$AM=t,this.options=n}get _$AU(){return this._$AM._$AU}_$AI(e){O(this,e)}},ln={M:de,P:_,A:et,C:1,L:tn,R:rn,D:rt,V:O,I:k,H:A,N:on,U:sn,B:an,F:cn};(0,se.litHtmlPolyfillSupport)?.(nn,k),(se.litHtmlVersions??=[]).push(`3.3.3`);var un=(e,t,n)=>{let r=n?.renderBefore??t,i=r._$litPart$;if(i===void 0){let e=n?.renderBefore??null;r._$litPart$=i=new k(t.insertBefore(y(),e),e,void 0,n??{})}return i._$AI(e),i},
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/dn=globalThis,j=class extends g{constructor(){super(...arguments),this.renderOptions={host:this},this._$Do=void 0}createRenderRoot(){let e=super.createRenderRoot();return this.renderOptions.renderBefore??=e.firstChild,e}update(e){let t=this.render();this.hasUpdated||(this.renderOptions.isConnected=this.isConnected),super.update(e),this._$Do=un(t,this.renderRoot,this.renderOptions)}connectedCallback(){super.connectedCallback(),this._$Do?.setConnected(!0)}disconnectedCallback(){super.disconnectedCallback(),this._$Do?.setConnected(!1)}render(){return T}};j._$litElement$=!0,j.finalized=!0,dn.litElementHydrateSupport?.({LitElement:j}),(0,dn.litElementPolyfillSupport)?.({LitElement:j}),(dn.litElementVersions??=[]).push(`4.2.2`);
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/var er={attribute:!0,type:String,converter:ie,reflect:!1,hasChanged:ae},tr=(e=er,t,n)=>{let{kind:r,metadata:i}=n,a=globalThis.litPropertyMetadata.get(i);if(a===void 0&&globalThis.litPropertyMetadata.set(i,a=new Map),r===`setter`&&((e=Object.create(e)).wrapped=!0),a.set(n.name,e),r===`accessor`){let{name:r}=n;return{set(n){let i=t.get.call(this);t.set.call(this,n),this.requestUpdate(r,i,e,!0,n)},init(t){return t!==void 0&&this.C(r,void 0,e,t),t}}}if(r===`setter`){let{name:r}=n;return function(n){let i=this[r];t.call(this,n),this.requestUpdate(r,i,e,!0,n)}}throw Error(`Unsupported decorator location: `+r)};function M(e){return(t,n)=>typeof n==`object`?tr(e,t,n):((e,t,n)=>{let r=t.hasOwnProperty(n);return t.constructor.createProperty(n,e),r?Object.getOwnPropertyDescriptor(t,n):void 0})(e,t,n)}
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/function N(e){return M({...e,state:!0,attribute:!1})}
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/
var P={ATTRIBUTE:1,CHILD:2,PROPERTY:3,BOOLEAN_ATTRIBUTE:4,EVENT:5,ELEMENT:6},nr=e=>(...t)=>({_$litDirective$:e,values:t}),rr=class{constructor(e){}get _$AU(){return this._$AM._$AU}_$AT(e,t,n){this._$Ct=e,this._$AM=t,this._$Ci=n}_$AS(e,t){return this.update(e,t)}update(e,t){return this.render(...t)}},
/**
* @license
* Copyright 2018 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/
ir={},ar=nr(class extends rr{constructor(){super(...arguments),this.ot=ir}render(e,t){return t()}update(e,[t,n]){if(Array.isArray(t)){if(Array.isArray(this.ot)&&this.ot.length===t.length&&t.every((e,t)=>e===this.ot[t]))return T}else if(this.ot===t)return T;return this.ot=Array.isArray(t)?Array.from(t):t,this.render(t,n)}}),
/**
* @license
* Copyright 2020 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/{I:or}=ln,sr=e=>e,cr=()=>document.createComment(``),F=(e,t,n)=>{let r=e._$AA.parentNode,i=t===void 0?e._$AB:t._$AA;if(n===void 0)n=new or(r.insertBefore(cr(),i),r.insertBefore(cr(),i),e,e.options);else{let t=n._$AB.nextSibling,a=n._$AM,o=a!==e;if(o){let t;n._$AQ?.(e),n._$AM=e,n._$AP!==void 0&&(t=e._$AU)!==a._$AU&&n._$AP(t)}if(t!==i||o){let e=n._$AA;for(;e!==t;){let t=sr(e).nextSibling;sr(r).insertBefore(e,i),e=t}}}return n},I=(e,t,n=e)=>(e._$AI(t,n),e),lr={},ur=(e,t=lr)=>e._$AH=t,dr=e=>{e._$AR(),e._$AA.remove()},
/**
* @license
* Copyright 2017 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/
ei=(e,t,n)=>{let r=new Map;for(let i=t;i<=n;i++)r.set(e[i],i);return r},ti=nr(class extends rr{constructor(e){if(super(e),e.type!==P.CHILD)throw Error(`repeat() can only be used in text expressions`)}dt(e,t,n){let r;n===void 0?n=t:t!==void 0&&(r=t);let i=[],a=[],o=0;for(let t of e)i[o]=r?r(t,o):o,a[o]=n(t,o),o++;return{values:a,keys:i}}render(e,t,n){return this.dt(e,t,n).values}update(e,[t,n,r]){let i=e._$AH,{values:a,keys:o}=this.dt(t,n,r);if(!Array.isArray(i))return this.ut=o,a;let s=this.ut??=[],c=[],l,u,d=0,f=i.length-1,p=0,m=a.length-1;for(;d<=f&&p<=m;)if(i[d]===null)d++;else if(i[f]===null)f--;else if(s[d]===o[p])c[p]=I(i[d],a[p]),d++,p++;else if(s[f]===o[m])c[m]=I(i[f],a[m]),f--,m--;else if(s[d]===o[m])c[m]=I(i[d],a[m]),F(e,c[m+1],i[d]),d++,m--;else if(s[f]===o[p])c[p]=I(i[f],a[p]),F(e,i[d],i[f]),f--,p++;else if(l===void 0&&(l=ei(o,p,m),u=ei(s,d,f)),l.has(s[d])){if(l.has(s[f])){let t=u.get(o[p]),n=t===void 0?null:i[t];if(n===null){let t=F(e,i[d]);I(t,a[p]),c[p]=t}else c[p]=I(n,a[p]),F(e,i[d],n),i[t]=null;p++}else dr(i[f]),f--}else dr(i[d]),d++;for(;p<=m;){let t=F(e,c[m+1]);I(t,a[p]),c[p++]=t}for(;d<=f;){let e=i[d++];e!==null&&dr(e)}return this.ut=o,ur(e,c),T}}),L=`unstuffy`,ni=`Room`,ri=5e3,ii=class{constructor(e){this.host=e,this.isOffline=!1,this.serializedMessage=``,this.isHostConnected=!1,e.addController(this)}subscribe(e,t){let n=JSON.stringify(t);(e!==this.connection||n!==this.serializedMessage)&&(this.connection=e,this.serializedMessage=n,this.rooms=void 0,this.resetSubscription())}hostConnected(){this.isHostConnected=!0,this.resetSubscription()}hostDisconnected(){this.isHostConnected=!1,this.resetSubscription()}resetSubscription(){this.unsubscribe?.(),this.unsubscribe=this.connection&&this.isHostConnected?this.startSubscription(this.connection):void 0}startSubscription(e){let t=new Map,n=!0,r=!1,i,a=()=>this.resetSubscription(),o=()=>{r=!0,this.setState(this.rooms,!0)},s=e.subscribeMessage(e=>{for(let[n,r]of Object.entries(e))r?t.set(n,{...t.get(n),...r}):t.delete(n);n&&this.setState(new Map(t),!1)},JSON.parse(this.serializedMessage),{resubscribe:!1}).catch(()=>{n&&(this.setState(this.rooms,!0),i=setTimeout(a,ri))});return e.addEventListener(`disconnected`,o),e.addEventListener(`ready`,a),()=>{n=!1,clearTimeout(i),queueMicrotask(()=>{e.removeEventListener(`disconnected`,o),e.removeEventListener(`ready`,a)}),r||s.then(e=>e?.()).catch(()=>void 0)}}setState(e,t){this.rooms=e,this.isOffline=t,this.host.requestUpdate()}},ai={"format.percent":[{type:1,value:`value`},{type:0,value:`\xA0%`}],"format.minutes":[{type:1,value:`minutes`},{type:0,value:`\xA0Min.`}],"format.range":[{type:1,value:`low`},{type:0,value:` bis `},{type:1,value:`high`}],"common.show_fewer":`Weniger zeigen`,"quantity.co2":`CO₂`,"quantity.pm25":`PM2,5`,"quantity.voc":`VOC`,"quantity.humidity":`Feuchte`,"quantity_in_sentence.co2":`CO₂`,"quantity_in_sentence.pm25":`PM2,5`,"quantity_in_sentence.voc":`VOC`,"quantity_in_sentence.humidity":`die Feuchte`,"verdict.co2.good":`Frische Luft`,"verdict.co2.fair":`Etwas stickig`,"verdict.co2.poor":`Stickig`,"verdict.co2.bad":`Sehr stickig`,"verdict.pm25.good":`Wenig Feinstaub`,"verdict.pm25.fair":`Etwas Feinstaub`,"verdict.pm25.poor":`Viel Feinstaub`,"verdict.pm25.bad":`Sehr viel Feinstaub`,"verdict.voc.good":`Kaum Dämpfe`,"verdict.voc.fair":`Leichte Dämpfe`,"verdict.voc.poor":`Starke Dämpfe`,"verdict.voc.bad":`Sehr starke Dämpfe`,"verdict.humidity.good":`Feuchte in Ordnung`,"verdict.humidity.fair":`Etwas feucht`,"verdict.humidity.poor":`Feucht`,"verdict.humidity.bad":`Feucht`,"verdict.estimated":[{type:1,value:`verdict`},{type:0,value:` (geschätzt)`}],"verdict.no_readings":`Keine Messwerte`,"verdict.quantity_unknown":[{type:1,value:`quantity`},{type:0,value:` unbekannt`}],"verdict.estimates_only":`Nur Schätzungen`,"level.co2.good":`Frisch`,"level.co2.fair":`Mäßig`,"level.co2.poor":`Stickig`,"level.co2.bad":`Sehr stickig`,"level.pollutant.good":`Niedrig`,"level.pollutant.fair":`Erhöht`,"level.pollutant.poor":`Hoch`,"level.pollutant.bad":`Sehr hoch`,"level.humidity.good":`Gut`,"level.humidity.fair":`Erhöht`,"level.humidity.poor":`Feucht`,"level.humidity.bad":`Feucht`,"level.humidity.dry":`Trocken`,"reading.estimate":`geschätzt`,"reading.missing":`Kein Wert`,"reading.sensor_fault":`Sensor gestört`,"risk.name":`Infektionsrisiko`,"risk.level.none":`Keines`,"risk.level.low":`Niedrig`,"risk.level.elevated":`Erhöht`,"risk.level.high":`Hoch`,"risk.help":[{type:0,value:`Das Risiko, falls hier eine Person ansteckend wäre, verglichen mit einem gut gelüfteten Raum. Mit weniger als zwei Personen gibt es keines. `},{type:1,value:`percentage`},{type:0,value:` jedes Atemzugs wurden schon einmal geatmet.`}],"status.starting":`Wird vorbereitet`,"status.stopped":`Läuft nicht`,"status.failed":`Nicht verfügbar`,"empty_state.loading.title":`Wird geladen`,"empty_state.loading.description":`Unstuffy wird nach der Luft gefragt.`,"empty_state.offline.title":`Unstuffy antwortet nicht`,"empty_state.offline.description":`Die Karte macht von selbst weiter, sobald es wieder da ist.`,"empty_state.no_device.title":`Wähle einen Raum`,"empty_state.no_device.description":`Bearbeite diese Karte und wähle einen Raum von Unstuffy.`,"empty_state.room_not_found.title":`Raum nicht verfügbar`,"empty_state.room_not_found.description":`Er läuft nicht, wurde entfernt, oder du darfst ihn nicht sehen.`,"empty_state.no_rooms.title":`Noch keine Räume`,"empty_state.no_rooms.description":`Füge einen unter Einstellungen › Geräte & Dienste › Unstuffy hinzu.`,"empty_state.starting.title":`Der Raum wird kennengelernt`,"empty_state.starting.description":`Er lernt zuerst aus dem Verlauf seiner Sensoren. Falls das andauert, sieh unter Einstellungen › Reparaturen nach.`,"empty_state.stopped.title":`Der Raum läuft nicht`,"empty_state.stopped.description":`Er ist gleich wieder da, sofern er nicht deaktiviert wurde.`,"empty_state.failed.title":`Der Raum kann nicht angezeigt werden`,"empty_state.failed.description":`Der Grund steht im Protokoll von Home Assistant.`,"empty_state.no_sensors.title":`Hier misst nichts die Luft`,"empty_state.no_sensors.description":`Füge dem Raum einen Sensor für CO₂, PM2,5, VOC oder Feuchte hinzu.`,"empty_state.no_readings.title":`Die Sensoren schweigen`,"empty_state.no_readings.description":`Empfehlung und Prognose kommen mit dem nächsten Messwert zurück.`,"note.no_co2_sensor":`Dieser Raum hat keinen CO₂-Sensor. Mit einem wären die Empfehlungen viel verlässlicher.`,"note.uncertain_forecast":`Die Prognose geht von einem unsicheren Wert aus.`,"note.still_learning":`Der Raum wird noch gelernt. Die ersten Prognosen sind grob.`,"note.no_chart_data":`Die Kurve beginnt mit den nächsten Messwerten.`,"note.event":[{type:0,value:`Seit `},{type:1,value:`time`},{type:0,value:`: `},{type:1,value:`message`}],"note.snoozed":[{type:0,value:`Erinnerungen pausieren bis `},{type:1,value:`time`},{type:0,value:`.`}],"action.none":`Nichts zu tun`,"action.open_window":`Fenster öffnen`,"action.keep_open":`Fenster offen lassen`,"action.close_window":`Fenster schließen`,"action.keep_closed":`Fenster zu lassen`,"action.run_fan":`Lüfter einschalten`,"action.stop_fan":`Lüfter ausschalten`,"action.run_purifier":`Luftreiniger einschalten`,"action.open_door":`Tür öffnen`,"action.air_briefly":`Kurz lüften`,"window_opening.tilt":`Fenster kippen`,"window_opening.cross":`Fenster und Tür öffnen`,"advice.unknown":`Keine Empfehlung`,"advice.urgent":`sofort`,"advice.in_progress":`Läuft`,"advice.action_in_progress":[{type:0,value:`Läuft: `},{type:1,value:`action`}],"advice.value_after_airing":[{type:0,value:`Danach liegt `},{type:1,value:`quantity`},{type:0,value:` bei etwa `},{type:1,value:`value`},{type:0,value:`.`}],"advice.value_after_hour":[{type:0,value:`Damit liegt `},{type:1,value:`quantity`},{type:0,value:` in einer Stunde bei etwa `},{type:1,value:`value`},{type:0,value:`.`}],"advice.below_limit_in":[{type:0,value:`Damit ist `},{type:1,value:`quantity`},{type:0,value:` in etwa `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0Minute`}]},other:{value:[{type:7},{type:0,value:`\xA0Minuten`}]}},offset:0,pluralType:`cardinal`},{type:0,value:` unter der Grenze.`}],"advice.limit_reached_in":[{type:0,value:`CO₂ erreicht die Grenze in etwa `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0Minute`}]},other:{value:[{type:7},{type:0,value:`\xA0Minuten`}]}},offset:0,pluralType:`cardinal`},{type:0,value:`.`}],"advice.stays_below_limit":`CO₂ bleibt wohl zwei Stunden unter der Grenze.`,"advice.next_airing_in":[{type:0,value:`Das nächste Lüften ist in etwa `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0Minute`}]},other:{value:[{type:7},{type:0,value:`\xA0Minuten`}]}},offset:0,pluralType:`cardinal`},{type:0,value:` fällig.`}],"advice.unchecked":[{type:0,value:`Nicht geprüft: `},{type:1,value:`conditions`},{type:0,value:`.`}],"options.title":`Optionen`,"options.compare":`Optionen vergleichen`,"options.help":`Werte am Ende des Lüftens oder nach einer Stunde. Kosten für zwei Stunden.`,"options.recommended":`Empfohlen`,"options.show_all":[{type:6,value:`count`,options:{one:{value:[{type:7},{type:0,value:` Option`}]},other:{value:[{type:0,value:`Alle `},{type:7},{type:0,value:` Optionen`}]}},offset:0,pluralType:`cardinal`}],"options.apply":`Anwenden`,"options.applied":[{type:0,value:`Für `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:` Minute`}]},other:{value:[{type:7},{type:0,value:` Minuten`}]}},offset:0,pluralType:`cardinal`},{type:0,value:` angewendet.`}],"options.not_applied":`Nichts wurde geschaltet. Vielleicht ist es gerade nicht sicher, oder das Gerät antwortet nicht.`,"options.window_opened":`Ist geöffnet`,"options.window_closed":`Ist geschlossen`,"options.manual":`Das geht von Hand.`,"options.partly_manual":`Ein Teil davon geht von Hand.`,"options.enable_control":`Um von hier zu schalten, erlaube die Steuerung in den Einstellungen des Raums.`,"options.read_only":`Du darfst diesen Raum ansehen, aber nicht steuern.`,"snooze.one_hour":`1 Std. Ruhe`,"snooze.rest_of_today":`Heute nicht`,"snooze.cancel":`Pause beenden`,"chart.label":[{type:1,value:`quantity`},{type:0,value:` im Verlauf. Die Pfeiltasten lesen Werte vor.`}],"chart.now":`Jetzt`,"chart.limit":`Grenze`,"chart.measured":`Gemessen`,"chart.forecast":`Prognose`,"chart.forecast_range":`Erwarteter Bereich`,"chart.forecast_range_with_plan":`Erwartet bei üblichem Lüften`,"chart.window_stays_open":`Wenn es offen bleibt`,"chart.equipment_off":`Ausgeschaltet`,"chart.no_action":`Wenn du nichts tust`,"chart.recommended_option":`Mit der Empfehlung`,"chart.selected_option":`Mit dieser Option`,"chart.next_airing":`Wieder lüften`,"chart.model":`Modell`,"chart.event":`Ungewöhnlich`,"chart.equipment.window":`Fenster offen`,"chart.equipment.fan":`Lüfter an`,"chart.equipment.purifier":`Luftreiniger an`,"learned.title":`Was der Raum gelernt hat`,"rates.title":`Luftwechsel pro Stunde`,"rates.help":`Die Balken sind 90-%-Intervalle. Die anderen Raten kommen zu „Alles zu“ hinzu.`,"rates.name.closed":`Alles zu`,"rates.name.door":`Tür offen`,"rates.name.tilted":`Fenster gekippt`,"rates.name.window":`Fenster offen`,"rates.name.fan":`Lüfter, voll`,"rates.name.purifier":`Luftreiniger, voll`,"rates.assumed":`bisher geschätzt`,"rates.observed":[{type:1,value:`count`},{type:0,value:`-mal gesehen`}],"forecast_error.title":`Prognosefehler, eine Stunde voraus`,"forecast_error.model":`Unstuffy`,"forecast_error.persistence":`Tipp „bleibt so“`,"forecast_error.coverage":[{type:1,value:`percentage`},{type:0,value:` der Messwerte lagen im erwarteten Bereich. Das Ziel ist 80\xA0%.`}],"forecast_error.no_data":`Erscheint, sobald einige Stunden an Prognosen geprüft sind.`,"tests.title":`Geführte Tests`,"tests.help":`Ein Test misst eine Rate im leeren Raum.`,"tests.sensor_required":`Tests brauchen einen Sensor für CO₂ oder PM2,5.`,"tests.admin_required":`Nur Administratoren können Tests starten und beenden.`,"tests.running":[{type:0,value:`Test läuft: `},{type:1,value:`title`}],"tests.last_completed":[{type:0,value:`Zuletzt am `},{type:1,value:`date`}],"tests.start":`Test starten`,"tests.finish":`Beenden`,"tests.cancel":`Test abbrechen`,"building.title":`Räume`,"building.count.poor":[{type:1,value:`count`},{type:0,value:` schlecht`}],"building.count.fair":[{type:1,value:`count`},{type:0,value:` mäßig`}],"building.count.good":[{type:1,value:`count`},{type:0,value:` gut`}],"building.count.unknown":[{type:1,value:`count`},{type:0,value:` unbekannt`}],"building.week_caption":`Über der CO₂-Grenze, 7 Tage`,"building.hours_above_limit":[{type:1,value:`hours`},{type:0,value:` über der CO₂-Grenze in den letzten 7 Tagen`}],"building.search":`Raum suchen`,"building.no_match":`Kein Raum heißt so.`,"building.show_all":[{type:6,value:`count`,options:{one:{value:[{type:7},{type:0,value:` Raum zeigen`}]},other:{value:[{type:0,value:`Alle `},{type:7},{type:0,value:` Räume zeigen`}]}},offset:0,pluralType:`cardinal`}],"strategy.title":`Luft`,"strategy.sensors":`Sensoren und Geräte`,"strategy.estimates":`Prognosen und Schätzungen`,"strategy.history":`Die letzten 24 Stunden`,"picker.room.name":`Unstuffy Raum`,"picker.room.description":`Wie die Luft in einem Raum ist, wohin sie sich entwickelt und was zu tun ist.`,"picker.building.name":`Unstuffy Gebäude`,"picker.building.description":`Alle Räume, die schlechteste Luft zuerst.`,"picker.dashboard.name":`Unstuffy`,"picker.dashboard.description":`Ein vollständiges Luft-Dashboard, das deinen Räumen folgt.`,"editor.field.device":`Raum`,"editor.field.name":`Name`,"editor.field.view":`Öffnet mit`,"editor.field.hours":`Stunden Verlauf`,"editor.field.hide_chart":`Diagramm ausblenden`,"editor.field.hide_readings":`Weitere Messwerte ausblenden`,"editor.field.title":`Titel`,"editor.field.building":`Nur dieses Gebäude`,"editor.field.sort":`Schlechteste zuerst nach`,"editor.field.rows":`Zunächst gezeigte Räume`,"editor.view.now":`Der Luft jetzt`,"editor.view.learned":`Dem Gelernten`,"editor.sort.now":`Der Luft jetzt`,"editor.sort.week":`Stunden über der Grenze`,"editor.error.out_of_range":[{type:0,value:`„`},{type:1,value:`option`},{type:0,value:`“ muss eine ganze Zahl von `},{type:1,value:`min`},{type:0,value:` bis `},{type:1,value:`max`},{type:0,value:` sein.`}],"editor.error.invalid_choice":[{type:0,value:`„`},{type:1,value:`option`},{type:0,value:`“ muss einer dieser Werte sein: `},{type:1,value:`choices`},{type:0,value:`.`}]},oi={"format.percent":[{type:1,value:`value`},{type:0,value:`%`}],"format.minutes":[{type:1,value:`minutes`},{type:0,value:`\xA0min`}],"format.range":[{type:1,value:`low`},{type:0,value:` to `},{type:1,value:`high`}],"common.show_fewer":`Show fewer`,"quantity.co2":`CO₂`,"quantity.pm25":`PM2.5`,"quantity.voc":`VOC`,"quantity.humidity":`Humidity`,"quantity_in_sentence.co2":`CO₂`,"quantity_in_sentence.pm25":`PM2.5`,"quantity_in_sentence.voc":`VOC`,"quantity_in_sentence.humidity":`the humidity`,"verdict.co2.good":`Fresh air`,"verdict.co2.fair":`A little stuffy`,"verdict.co2.poor":`Stuffy`,"verdict.co2.bad":`Very stuffy`,"verdict.pm25.good":`Little fine dust`,"verdict.pm25.fair":`Some fine dust`,"verdict.pm25.poor":`Lots of fine dust`,"verdict.pm25.bad":`Heavy fine dust`,"verdict.voc.good":`Few fumes`,"verdict.voc.fair":`Some fumes`,"verdict.voc.poor":`Strong fumes`,"verdict.voc.bad":`Very strong fumes`,"verdict.humidity.good":`Humidity is fine`,"verdict.humidity.fair":`Humid`,"verdict.humidity.poor":`Damp`,"verdict.humidity.bad":`Damp`,"verdict.estimated":[{type:1,value:`verdict`},{type:0,value:` (estimate)`}],"verdict.no_readings":`No readings`,"verdict.quantity_unknown":[{type:1,value:`quantity`},{type:0,value:` unknown`}],"verdict.estimates_only":`Estimates only`,"level.co2.good":`Fresh`,"level.co2.fair":`Fair`,"level.co2.poor":`Stuffy`,"level.co2.bad":`Very stuffy`,"level.pollutant.good":`Low`,"level.pollutant.fair":`Raised`,"level.pollutant.poor":`High`,"level.pollutant.bad":`Very high`,"level.humidity.good":`Fine`,"level.humidity.fair":`Humid`,"level.humidity.poor":`Damp`,"level.humidity.bad":`Damp`,"level.humidity.dry":`Dry`,"reading.estimate":`estimate`,"reading.missing":`No reading`,"reading.sensor_fault":`Sensor fault`,"risk.name":`Infection risk`,"risk.level.none":`None`,"risk.level.low":`Low`,"risk.level.elevated":`Elevated`,"risk.level.high":`High`,"risk.help":[{type:0,value:`The risk if one person here were infectious, compared with a well-aired room. With fewer than two people there is none. `},{type:1,value:`percentage`},{type:0,value:` of each breath has been breathed before.`}],"status.starting":`Getting ready`,"status.stopped":`Not running`,"status.failed":`Not available`,"empty_state.loading.title":`Loading`,"empty_state.loading.description":`Asking Unstuffy for the air.`,"empty_state.offline.title":`Unstuffy is not answering`,"empty_state.offline.description":`The card goes on by itself when it is back.`,"empty_state.no_device.title":`Choose a room`,"empty_state.no_device.description":`Edit this card and pick one of Unstuffy's rooms.`,"empty_state.room_not_found.title":`Room not available`,"empty_state.room_not_found.description":`It is not running, was removed, or you may not see it.`,"empty_state.no_rooms.title":`No rooms yet`,"empty_state.no_rooms.description":`Add one under Settings › Devices & services › Unstuffy.`,"empty_state.starting.title":`Getting to know the room`,"empty_state.starting.description":`It learns from its sensors' history first. If this lasts, see Settings › Repairs.`,"empty_state.stopped.title":`The room is not running`,"empty_state.stopped.description":`It is back in a moment, unless it was disabled.`,"empty_state.failed.title":`The room cannot be shown`,"empty_state.failed.description":`Home Assistant's log says why.`,"empty_state.no_sensors.title":`Nothing measures the air here`,"empty_state.no_sensors.description":`Add a sensor for CO₂, PM2.5, VOC or humidity to the room.`,"empty_state.no_readings.title":`The sensors are silent`,"empty_state.no_readings.description":`Advice and forecast return with the next reading.`,"note.no_co2_sensor":`This room has no CO₂ sensor. One would make its advice far more reliable.`,"note.uncertain_forecast":`The forecast starts from an uncertain value.`,"note.still_learning":`Still learning this room. The first forecasts are rough.`,"note.no_chart_data":`The curve begins with the next readings.`,"note.event":[{type:0,value:`Since `},{type:1,value:`time`},{type:0,value:`: `},{type:1,value:`message`}],"note.snoozed":[{type:0,value:`Reminders are snoozed until `},{type:1,value:`time`},{type:0,value:`.`}],"action.none":`Nothing to do`,"action.open_window":`Open the window`,"action.keep_open":`Keep the window open`,"action.close_window":`Close the window`,"action.keep_closed":`Keep the window closed`,"action.run_fan":`Run the fan`,"action.stop_fan":`Stop the fan`,"action.run_purifier":`Run the purifier`,"action.open_door":`Open the door`,"action.air_briefly":`Air briefly`,"window_opening.tilt":`Tilt the window`,"window_opening.cross":`Open window and door`,"advice.unknown":`No advice`,"advice.urgent":`at once`,"advice.in_progress":`Under way`,"advice.action_in_progress":[{type:0,value:`Under way: `},{type:1,value:`action`}],"advice.value_after_airing":[{type:0,value:`This brings `},{type:1,value:`quantity`},{type:0,value:` to about `},{type:1,value:`value`},{type:0,value:`.`}],"advice.value_after_hour":[{type:0,value:`With this, `},{type:1,value:`quantity`},{type:0,value:` is at about `},{type:1,value:`value`},{type:0,value:` in an hour.`}],"advice.below_limit_in":[{type:0,value:`This brings `},{type:1,value:`quantity`},{type:0,value:` under the limit in about `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0minute`}]},other:{value:[{type:7},{type:0,value:`\xA0minutes`}]}},offset:0,pluralType:`cardinal`},{type:0,value:`.`}],"advice.limit_reached_in":[{type:0,value:`CO₂ reaches the limit in about `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0minute`}]},other:{value:[{type:7},{type:0,value:`\xA0minutes`}]}},offset:0,pluralType:`cardinal`},{type:0,value:`.`}],"advice.stays_below_limit":`CO₂ should stay under the limit for two hours.`,"advice.next_airing_in":[{type:0,value:`The next airing is due in about `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:`\xA0minute`}]},other:{value:[{type:7},{type:0,value:`\xA0minutes`}]}},offset:0,pluralType:`cardinal`},{type:0,value:`.`}],"advice.unchecked":[{type:0,value:`Not checked: `},{type:1,value:`conditions`},{type:0,value:`.`}],"options.title":`Options`,"options.compare":`Compare the options`,"options.help":`Values when the airing ends, or after an hour. Costs are for two hours.`,"options.recommended":`Advised`,"options.show_all":[{type:6,value:`count`,options:{one:{value:[{type:7},{type:0,value:` option`}]},other:{value:[{type:0,value:`All `},{type:7},{type:0,value:` options`}]}},offset:0,pluralType:`cardinal`}],"options.apply":`Apply`,"options.applied":[{type:0,value:`Applied for `},{type:6,value:`minutes`,options:{one:{value:[{type:7},{type:0,value:` minute`}]},other:{value:[{type:7},{type:0,value:` minutes`}]}},offset:0,pluralType:`cardinal`},{type:0,value:`.`}],"options.not_applied":`Nothing was switched. It may not be safe now, or the device does not answer.`,"options.window_opened":`I opened it`,"options.window_closed":`I closed it`,"options.manual":`This is done by hand.`,"options.partly_manual":`Part of this is done by hand.`,"options.enable_control":`To switch it from here, allow control in the room's settings.`,"options.read_only":`You may look at this room, but not control it.`,"snooze.one_hour":`Snooze 1 h`,"snooze.rest_of_today":`Not today`,"snooze.cancel":`End snooze`,"chart.label":[{type:1,value:`quantity`},{type:0,value:` over time. The arrow keys read out values.`}],"chart.now":`Now`,"chart.limit":`Limit`,"chart.measured":`Measured`,"chart.forecast":`Forecast`,"chart.forecast_range":`Likely range`,"chart.forecast_range_with_plan":`Likely with the usual airing`,"chart.window_stays_open":`If it stays open`,"chart.equipment_off":`If it were off`,"chart.no_action":`If you do nothing`,"chart.recommended_option":`If you follow the advice`,"chart.selected_option":`With this option`,"chart.next_airing":`Air again`,"chart.model":`Model`,"chart.event":`Unusual`,"chart.equipment.window":`Window open`,"chart.equipment.fan":`Fan on`,"chart.equipment.purifier":`Purifier on`,"learned.title":`What the room has learned`,"rates.title":`Air changes per hour`,"rates.help":`Bars are 90% intervals. The other rates come on top of “All closed”.`,"rates.name.closed":`All closed`,"rates.name.door":`Door open`,"rates.name.tilted":`Window tilted`,"rates.name.window":`Window open`,"rates.name.fan":`Fan, full speed`,"rates.name.purifier":`Purifier, full speed`,"rates.assumed":`assumed so far`,"rates.observed":[{type:6,value:`count`,options:{one:{value:[{type:0,value:`seen once`}]},other:{value:[{type:0,value:`seen `},{type:7},{type:0,value:` times`}]}},offset:0,pluralType:`cardinal`}],"forecast_error.title":`Forecast error, an hour ahead`,"forecast_error.model":`Unstuffy`,"forecast_error.persistence":`“No change” guess`,"forecast_error.coverage":[{type:1,value:`percentage`},{type:0,value:` of readings fell in the likely range. The aim is 80%.`}],"forecast_error.no_data":`Shown once a few hours of forecasts have been checked.`,"tests.title":`Guided tests`,"tests.help":`A test measures one rate in the empty room.`,"tests.sensor_required":`Tests need a CO₂ or PM2.5 sensor.`,"tests.admin_required":`Only administrators can start and finish tests.`,"tests.running":[{type:0,value:`Test running: `},{type:1,value:`title`}],"tests.last_completed":[{type:0,value:`Last done on `},{type:1,value:`date`},{type:0,value:`.`}],"tests.start":`Start test`,"tests.finish":`Finish`,"tests.cancel":`Cancel test`,"building.title":`Rooms`,"building.count.poor":[{type:1,value:`count`},{type:0,value:` poor`}],"building.count.fair":[{type:1,value:`count`},{type:0,value:` fair`}],"building.count.good":[{type:1,value:`count`},{type:0,value:` fine`}],"building.count.unknown":[{type:1,value:`count`},{type:0,value:` unknown`}],"building.week_caption":`Above the CO₂ limit, 7 days`,"building.hours_above_limit":[{type:1,value:`hours`},{type:0,value:` above the CO₂ limit in the last 7 days`}],"building.search":`Find a room`,"building.no_match":`No room has this name.`,"building.show_all":[{type:6,value:`count`,options:{one:{value:[{type:0,value:`Show `},{type:7},{type:0,value:` room`}]},other:{value:[{type:0,value:`Show all `},{type:7},{type:0,value:` rooms`}]}},offset:0,pluralType:`cardinal`}],"strategy.title":`Air`,"strategy.sensors":`Sensors and equipment`,"strategy.estimates":`Forecasts and estimates`,"strategy.history":`The last 24 hours`,"picker.room.name":`Unstuffy room`,"picker.room.description":`How a room's air is, where it is heading, and what to do about it.`,"picker.building.name":`Unstuffy building`,"picker.building.description":`All rooms, the worst air first.`,"picker.dashboard.name":`Unstuffy`,"picker.dashboard.description":`A complete air dashboard that follows your rooms.`,"editor.field.device":`Room`,"editor.field.name":`Name`,"editor.field.view":`Opens with`,"editor.field.hours":`Hours of history`,"editor.field.hide_chart":`Hide the chart`,"editor.field.hide_readings":`Hide the other readings`,"editor.field.title":`Title`,"editor.field.building":`Only this building`,"editor.field.sort":`Worst first by`,"editor.field.rows":`Rooms shown at first`,"editor.view.now":`The air now`,"editor.view.learned":`What it has learned`,"editor.sort.now":`The air now`,"editor.sort.week":`Hours above the limit`,"editor.error.out_of_range":[{type:0,value:`“`},{type:1,value:`option`},{type:0,value:`” must be a whole number from `},{type:1,value:`min`},{type:0,value:` to `},{type:1,value:`max`},{type:0,value:`.`}],"editor.error.invalid_choice":[{type:0,value:`“`},{type:1,value:`option`},{type:0,value:`” must be one of: `},{type:1,value:`choices`},{type:0,value:`.`}]},si=Reflect.apply,ci=Function.prototype.bind,li=Array.prototype.slice,ui=JSON.stringify,di=Object.create,ea=Object.defineProperty,ta=Object.setPrototypeOf;
/**
* @license
* Copyright 2018 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/function na(e,t){let n=t&&t.cache?t.cache:ca,r=t&&t.serializer?t.serializer:oa;return(t&&t.strategy?t.strategy:function(e,t){let n=e.length===1?ra:ia;return aa(e,this,n,t.cache.create(),t.serializer)})(e,{cache:n,serializer:r})}function ra(e,t,n,r){let i=r==null||typeof r==`number`||typeof r==`boolean`?r:n(r),a=t.get(i);return a===void 0&&(a=si(e,this,[r]),t.set(i,a)),a}function ia(e,t,n){let r=si(li,arguments,[3]);n===oa&&ta(r,null);let i=n(r),a=t.get(i);return a===void 0&&(a=si(e,this,r),t.set(i,a)),a}function aa(e,t,n,r,i){return si(ci,n,[t,e,r,i])}var oa=function(){return ta(arguments,null),ui(arguments)},sa=class{constructor(){ea(this,`cache`,{__proto__:null,value:di(null),writable:!0,enumerable:!0,configurable:!0})}get(e){return this.cache[e]}set(e,t){this.cache[e]=t}},ca={create:function(){return new sa}},la={variadic:function(e,t){return aa(e,this,ia,t.cache.create(),t.serializer)},monadic:function(e,t){return aa(e,this,ra,t.cache.create(),t.serializer)}};function ua(e){return e.type===0}function da(e){return e.type===1}function eo(e){return e.type===2}function to(e){return e.type===3}function no(e){return e.type===4}function ro(e){return e.type===5}function io(e){return e.type===6}function ao(e){return e.type===7}function oo(e){return e.type===8}function so(e){return!!(e&&typeof e==`object`&&e.type===0)}function co(e){return!!(e&&typeof e==`object`&&e.type===1)}function lo(){throw Error(`You're trying to format an uncompiled message with react-intl without parser, please import from 'react-intl' instead`)}var uo=class extends Error{constructor(e,t,n){super(e),this.code=t,this.originalMessage=n}toString(){return`[formatjs Error: ${this.code}] ${this.message}`}},es=class extends uo{constructor(e,t,n,r){super(`Invalid values for "${e}": "${t}". Options are "${Object.keys(n).join(`", "`)}"`,`INVALID_VALUE`,r)}},ts=class extends uo{constructor(e,t,n){super(`Value for "${e}" must be of type ${t}`,`INVALID_VALUE`,n)}},ns=class extends uo{constructor(e,t){super(`The intl string context variable "${e}" was not provided to the string "${t}"`,`MISSING_VALUE`,t)}};function rs(e){return typeof e==`function`}function is(e){if(typeof e==`number`)return e;let t=e<BigInt(0)?-e:e;if(t<=BigInt(2**53-1))return Number(e);let n=BigInt(1e15);return Number(n+t%n)}function as(e,t){let n=e.medium?.timeZone;return n?{timeZone:n,...t}:t}function os(e,t,n,r,i,a,o){if(e.length===1&&ua(e[0]))return[{type:0,value:e[0].value}];let s=[];for(let c of e){if(ua(c)){s.push({type:0,value:c.value});continue}if(ao(c)){(typeof a==`number`||typeof a==`bigint`)&&s.push({type:0,value:n.getNumberFormat(t).format(a)});continue}let{value:e}=c;if(!(i&&e in i))throw new ns(e,o);let l=i[e];if(da(c))l&&typeof l!=`string`&&typeof l!=`number`&&typeof l!=`bigint`||(l=typeof l==`string`||typeof l==`number`||typeof l==`bigint`?String(l):``),s.push({type:typeof l==`string`?0:1,value:l});else if(to(c)){let e=typeof c.style==`string`?r.date[c.style]:co(c.style)?as(r.date,c.style.parsedOptions):as(r.date);s.push({type:0,value:n.getDateTimeFormat(t,e).format(l)})}else if(no(c)){let e=typeof c.style==`string`?r.time[c.style]:co(c.style)?as(r.time,c.style.parsedOptions):r.time.medium;s.push({type:0,value:n.getDateTimeFormat(t,e).format(l)})}else if(eo(c)){let e=typeof c.style==`string`?r.number[c.style]:so(c.style)?c.style.parsedOptions:void 0,i=e&&e.scale;if(i!==void 0){if(typeof l==`bigint`){if(!Number.isInteger(i))throw TypeError(`Cannot apply fractional scale ${i} to bigint value. Scale must be an integer when formatting bigint.`);l*=BigInt(i)}else l*=i}s.push({type:0,value:n.getNumberFormat(t,e).format(l)})}else{if(oo(c)){let{children:e,value:l}=c,u=i[l];if(!rs(u))throw new ts(l,`function`,o);let d=u(os(e,t,n,r,i,a).map(e=>e.value));Array.isArray(d)||(d=[d]),s.push(...d.map(e=>({type:typeof e==`string`?0:1,value:e})))}if(ro(c)){let e=l,a=(Object.prototype.hasOwnProperty.call(c.options,e)?c.options[e]:void 0)||c.options.other;if(!a)throw new es(c.value,l,Object.keys(c.options),o);s.push(...os(a.value,t,n,r,i))}else if(io(c)){let e=typeof l==`bigint`?l-BigInt(c.offset||0):l-(c.offset||0),a=`=${l}`,u=Object.prototype.hasOwnProperty.call(c.options,a)?c.options[a]:void 0;if(!u){if(!Intl.PluralRules)throw new uo(`Intl.PluralRules is not available in this environment.
Try polyfilling it using "@formatjs/intl-pluralrules"
`,`MISSING_INTL_API`,o);let r=n.getPluralRules(t,{type:c.pluralType}).select(is(e));u=(Object.prototype.hasOwnProperty.call(c.options,r)?c.options[r]:void 0)||c.options.other}if(!u)throw new es(c.value,l,Object.keys(c.options),o);s.push(...os(u.value,t,n,r,i,e))}}}return s.length<2?s:s.reduce((e,t)=>{let n=e[e.length-1];return!n||n.type!==0||t.type!==0?e.push(t):n.value+=t.value,e},[])}function ss(e){return{create(){return{get(t){return e[t]},set(t,n){e[t]=n}}}}}function cs(e={number:{},dateTime:{},pluralRules:{}}){return{getNumberFormat:na((...e)=>new Intl.NumberFormat(...e),{cache:ss(e.number),strategy:la.variadic}),getDateTimeFormat:na((...e)=>new Intl.DateTimeFormat(...e),{cache:ss(e.dateTime),strategy:la.variadic}),getPluralRules:na((...e)=>new Intl.PluralRules(...e),{cache:ss(e.pluralRules),strategy:la.variadic})}}var ls=class e{constructor(t,n=e.defaultLocale,r,i){if(this.formatterCache={number:{},dateTime:{},pluralRules:{}},this.format=(e=>{let t=this.formatToParts(e);if(t.length===1)return t[0].value;let n=t.reduce((e,t)=>(!e.length||t.type!==0||typeof e[e.length-1]!=`string`?e.push(t.value):e[e.length-1]+=t.value,e),[]);return n.length<=1?n[0]||``:n}),this.formatToParts=(e=>os(this.ast,this.locales,this.formatters,this.formats,e,void 0,this.message)),this.resolvedOptions=()=>({locale:this.resolvedLocale?.toString()||Intl.NumberFormat.supportedLocalesOf(this.locales)[0]}),this.getAst=()=>this.ast,this.locales=n,this.resolvedLocale=e.resolveLocale(n),typeof t==`string`){if(this.message=t,!e.__parse)throw TypeError("IntlMessageFormat.__parse must be set to process `message` of type `string`");let{...n}=i||{};this.ast=e.__parse(t,{...n,locale:this.resolvedLocale})}else this.ast=t;if(!Array.isArray(this.ast))throw TypeError(`A message must be provided as a String or AST.`);this.formats=function(e,t){return t?Object.keys(e).reduce((n,r)=>(n[r]=function(e,t){return t?{...e,...t,...Object.keys(e).reduce((n,r)=>{let{dateStyle:i,timeStyle:a}=t[r]??{};return n[r]={...i||a?{}:e[r],...t[r]},n},{})}:e}(e[r],t[r]),n),{...e}):e}(e.formats,r),this.formatters=i&&i.formatters||cs(this.formatterCache)}static{this.memoizedDefaultLocale=null}static get defaultLocale(){return e.memoizedDefaultLocale||=new Intl.NumberFormat().resolvedOptions().locale,e.memoizedDefaultLocale}static{this.resolveLocale=e=>{if(Intl.Locale===void 0)return;let t=Intl.NumberFormat.supportedLocalesOf(e);return t.length>0?new Intl.Locale(t[0]):new Intl.Locale(typeof e==`string`?e:e[0])}}static{this.__parse=lo}static{this.formats={number:{integer:{maximumFractionDigits:0},currency:{style:`currency`},percent:{style:`percent`}},date:{short:{month:`numeric`,day:`numeric`,year:`2-digit`},medium:{month:`short`,day:`numeric`,year:`numeric`},long:{month:`long`,day:`numeric`,year:`numeric`},full:{weekday:`long`,month:`long`,day:`numeric`,year:`numeric`}},time:{short:{hour:`numeric`,minute:`numeric`},medium:{hour:`numeric`,minute:`numeric`,second:`numeric`},long:{hour:`numeric`,minute:`numeric`,second:`numeric`,timeZoneName:`short`},full:{hour:`numeric`,minute:`numeric`,second:`numeric`,timeZoneName:`short`}}}}},us=Object.fromEntries(Object.entries(Object.assign({"../translations/de.json":ai,"../translations/en.json":oi})).map(([e,t])=>[e.slice(16,-5),t]));function R(e,t=us){let n=[e,e.replace(/-.*/,``),`en`],r=new Map;return(e,i)=>{let a=n.find(n=>t[n]?.[e])??`en`,o=t[a]?.[e]??e;if(typeof o==`string`)return o;let s=r.get(e)??new ls(o,a);return r.set(e,s),String(s.format(i))}}var z=(e,t)=>R(document.documentElement.lang)(e,t);function B(e,t){customElements.get(e)||customElements.define(e,t)}function ds(e,t,n){let r=window[e]??=[];r.some(({type:e})=>e===n.type)||r.push(Object.assign({get name(){return z(`picker.${t}.name`)},get description(){return z(`picker.${t}.description`)}},n))}var ec={comma_decimal:`en-US`,decimal_comma:`de`,space_comma:`fr`,quote_decimal:`de-CH`,none:`en-US`},tc=class{constructor(e){this.settings=e,this.numberFormats=new Map;let{language:t,time_format:n,time_zone:r}=e.locale;this.language=t,this.localize=R(t);let i=new Intl.DateTimeFormat(n===`system`?void 0:t,{hour:`numeric`}).resolvedOptions(),a=n===`12`||n!==`24`&&i.hour12,o=r===`server`?e.config.time_zone:void 0,s={timeZone:o,hour:`numeric`,hourCycle:a?`h12`:`h23`};this.timeFormat=new Intl.DateTimeFormat(t,{...s,minute:`2-digit`}),this.fullHourFormat=a?new Intl.DateTimeFormat(t,s):this.timeFormat,this.dateFormat=new Intl.DateTimeFormat(t,{timeZone:o,day:`numeric`,month:`short`})}matchesSettings({locale:e,config:t}){return e===this.settings.locale&&t===this.settings.config}formatNumber(e,t=0){return this.getNumberFormat({maximumFractionDigits:t}).format(e)}formatRate(e){return this.getNumberFormat({maximumSignificantDigits:2}).format(e)}appendUnit(e,t){return t===`%`?this.localize(`format.percent`,{value:e}):t?`${e}\xA0${t}`:e}formatWithUnit(e,t,n=0){return this.appendUnit(this.formatNumber(e,n),t)}formatTemperatureDifference(e){return this.formatWithUnit(e,this.settings.config.unit_system.temperature,1)}formatCurrency(e){let t={style:`currency`,currency:this.settings.config.currency};return e>0&&e<.005?`<\xA0${this.getNumberFormat({...t,minimumFractionDigits:2}).format(.01)}`:this.getNumberFormat(t).format(e)}formatTime(e){return this.timeFormat.format(1e3*e)}formatAxisTime(e){return(this.getSecondOfDay(e)%3600==0?this.fullHourFormat:this.timeFormat).format(1e3*e)}formatDate(e){return this.dateFormat.format(1e3*e)}getSecondOfDay(e){let{timeZone:t}=this.timeFormat.resolvedOptions();return new Date(1e3*e).toLocaleTimeString(`en-GB`,{timeZone:t}).split(`:`).reduce((e,t)=>60*e+Number(t),0)}getNumberFormat(e){let t=JSON.stringify(e),n=this.numberFormats.get(t);if(!n){let r=this.settings.locale.number_format,i=r===`system`?void 0:ec[r]??this.language;n=new Intl.NumberFormat(i,{...e,...r===`none`&&{useGrouping:!1}}),this.numberFormats.set(t,n)}return n}};function V(e,t,n,r){var i=arguments.length,a=i<3?t:r===null?r=Object.getOwnPropertyDescriptor(t,n):r,o;if(typeof Reflect==`object`&&typeof Reflect.decorate==`function`)a=Reflect.decorate(e,t,n,r);else for(var s=e.length-1;s>=0;s--)(o=e[s])&&(a=(i<3?o(a):i>3?o(t,n,a):o(t,n))||a);return i>3&&a&&Object.defineProperty(t,n,a),a}var nc=class extends j{constructor(...e){super(...e),this.onlyHassChanged=!0}setConfig(e){this.config=e}requestUpdate(...e){e[0]!==`hass`&&(this.onlyHassChanged=!1),super.requestUpdate(...e)}shouldUpdate(e){if(!this.hass||!this.config)return!1;let t=!this.formatter?.matchesSettings(this.hass);t&&(this.formatter=new tc(this.hass));let n=t||!this.onlyHassChanged;return this.onlyHassChanged=!0,n&&super.shouldUpdate(e)}};V([M({attribute:!1})],nc.prototype,`hass`,void 0),V([N()],nc.prototype,`config`,void 0);var rc=e=>({schema:e,computeLabel:({name:e})=>z(`editor.field.${e}`)}),ic=e=>({select:{mode:`dropdown`,options:Object.entries(e).map(([e,t])=>({value:e,label:z(t)}))}});function ac(e,{schema:t}){for(let{name:n,selector:r}of t){let t=e[n];if(t===void 0)continue;if(r.number){let{min:e,max:i}=r.number;if(!Number.isInteger(t)||Number(t)<e||Number(t)>i)throw Error(z(`editor.error.out_of_range`,{option:n,min:e,max:i}))}let i=r.select?.options.map(e=>e.value);if(i&&!i.some(e=>e===t))throw Error(z(`editor.error.invalid_choice`,{option:n,choices:i.join(`, `)}))}}var oc=`M20.84 22.73L12.1 14C12.06 14 12.03 14 12 14C10.9 14 10 13.11 10 12C10 11.97 10 11.94 10 11.9L8.4 10.29C8.15 10.81 8 11.38 8 12C8 13.11 8.45 14.11 9.17 14.83L7.76 16.24C6.67 15.15 6 13.65 6 12C6 10.83 6.34 9.74 6.93 8.82L5.5 7.37C4.55 8.67 4 10.27 4 12C4 14.22 4.89 16.22 6.34 17.66L4.93 19.07C3.12 17.26 2 14.76 2 12C2 9.72 2.77 7.63 4.06 5.95L1.11 3L2.39 1.73L22.11 21.46L20.84 22.73M15.93 12.73L17.53 14.33C17.83 13.61 18 12.83 18 12C18 10.35 17.33 8.85 16.24 7.76L14.83 9.17C15.55 9.89 16 10.89 16 12C16 12.25 15.97 12.5 15.93 12.73M19.03 15.83L20.5 17.28C21.44 15.75 22 13.94 22 12C22 9.24 20.88 6.74 19.07 4.93L17.66 6.34C19.11 7.78 20 9.79 20 12C20 13.39 19.65 14.7 19.03 15.83Z`,sc=`M11,9A4,4 0 0,1 15,13A4,4 0 0,1 11,17A4,4 0 0,1 7,13A4,4 0 0,1 11,9M11,11A2,2 0 0,0 9,13A2,2 0 0,0 11,15A2,2 0 0,0 13,13A2,2 0 0,0 11,11M7,4H14A4,4 0 0,1 18,8V9H16V8A2,2 0 0,0 14,6H7A2,2 0 0,0 5,8V20H16V18H18V22H3V8A4,4 0 0,1 7,4M16,11C18.5,11 18.5,9 21,9V11C18.5,11 18.5,13 16,13V11M16,15C18.5,15 18.5,13 21,13V15C18.5,15 18.5,17 16,17V15Z`,cc=`M11,15H13V17H11V15M11,7H13V13H11V7M12,2C6.47,2 2,6.5 2,12A10,10 0 0,0 12,22A10,10 0 0,0 22,12A10,10 0 0,0 12,2M12,20A8,8 0 0,1 4,12A8,8 0 0,1 12,4A8,8 0 0,1 20,12A8,8 0 0,1 12,20Z`,lc=`M12 2C17.5 2 22 6.5 22 12S17.5 22 12 22 2 17.5 2 12 6.5 2 12 2M12 4C10.1 4 8.4 4.6 7.1 5.7L18.3 16.9C19.3 15.5 20 13.8 20 12C20 7.6 16.4 4 12 4M16.9 18.3L5.7 7.1C4.6 8.4 4 10.1 4 12C4 16.4 7.6 20 12 20C13.9 20 15.6 19.4 16.9 18.3Z`,uc=`M21,7L9,19L3.5,13.5L4.91,12.09L9,16.17L19.59,5.59L21,7Z`,dc=`M7.41,8.58L12,13.17L16.59,8.58L18,10L12,16L6,10L7.41,8.58Z`,el=`M12,3C10.89,3 10,3.89 10,5H3V19H2V21H22V19H21V5C21,3.89 20.11,3 19,3H12M12,5H19V19H12V5M5,11H7V13H5V11Z`,tl=`M12,11A1,1 0 0,0 11,12A1,1 0 0,0 12,13A1,1 0 0,0 13,12A1,1 0 0,0 12,11M12.5,2C17,2 17.11,5.57 14.75,6.75C13.76,7.24 13.32,8.29 13.13,9.22C13.61,9.42 14.03,9.73 14.35,10.13C18.05,8.13 22.03,8.92 22.03,12.5C22.03,17 18.46,17.1 17.28,14.73C16.78,13.74 15.72,13.3 14.79,13.11C14.59,13.59 14.28,14 13.88,14.34C15.87,18.03 15.08,22 11.5,22C7,22 6.91,18.42 9.27,17.24C10.25,16.75 10.69,15.71 10.89,14.79C10.4,14.59 9.97,14.27 9.65,13.87C5.96,15.85 2,15.07 2,11.5C2,7 5.56,6.89 6.74,9.26C7.24,10.25 8.29,10.68 9.22,10.87C9.41,10.39 9.73,9.97 10.14,9.65C8.15,5.96 8.94,2 12.5,2Z`,nl=`M21 7C21 5.62 19.88 4.5 18.5 4.5C18.33 4.5 18.16 4.5 18 4.55V4C18 2.62 16.88 1.5 15.5 1.5C15.27 1.5 15.04 1.53 14.83 1.59C14.46 .66 13.56 0 12.5 0C11.27 0 10.25 .89 10.04 2.06C9.87 2 9.69 2 9.5 2C8.12 2 7 3.12 7 4.5V10.39C6.66 10.08 6.24 9.85 5.78 9.73L5 9.5C4.18 9.29 3.31 9.61 2.82 10.35C2.44 10.92 2.42 11.66 2.67 12.3L5.23 18.73C6.5 21.91 9.57 24 13 24C17.42 24 21 20.42 21 16V7M19 16C19 19.31 16.31 22 13 22C10.39 22 8.05 20.41 7.09 18L4.5 11.45L5 11.59C5.5 11.71 5.85 12.05 6 12.5L7 15H9V4.5C9 4.22 9.22 4 9.5 4S10 4.22 10 4.5V12H12V2.5C12 2.22 12.22 2 12.5 2S13 2.22 13 2.5V12H15V4C15 3.72 15.22 3.5 15.5 3.5S16 3.72 16 4V12H18V7C18 6.72 18.22 6.5 18.5 6.5S19 6.72 19 7V16Z`,rl=`M10,19H13V22H10V19M12,2C17.35,2.22 19.68,7.62 16.5,11.67C15.67,12.67 14.33,13.33 13.67,14.17C13,15 13,16 13,17H10C10,15.33 10,13.92 10.67,12.92C11.33,11.92 12.67,11.33 13.5,10.67C15.92,8.43 15.32,5.26 12,5A3,3 0 0,0 9,8H6A6,6 0 0,1 12,2Z`,il=`M19.31 18.9C19.75 18.21 20 17.38 20 16.5C20 14 18 12 15.5 12S11 14 11 16.5 13 21 15.5 21C16.37 21 17.19 20.75 17.88 20.32L21 23.39L22.39 22L19.31 18.9M15.5 19C14.12 19 13 17.88 13 16.5S14.12 14 15.5 14 18 15.12 18 16.5 16.88 19 15.5 19M5 20V12H2L12 3L22 12H20.18C19.33 11.11 18.23 10.47 17 10.18L12 5.69L7 10.19V18H9.18C9.35 18.72 9.64 19.39 10.03 20H5Z`,al=`M11,9H13V7H11M12,20C7.59,20 4,16.41 4,12C4,7.59 7.59,4 12,4C16.41,4 20,7.59 20,12C20,16.41 16.41,20 12,20M12,2A10,10 0 0,0 2,12A10,10 0 0,0 12,22A10,10 0 0,0 22,12A10,10 0 0,0 12,2M11,17H13V11H11V17Z`,ol=`M12,17C10.89,17 10,16.1 10,15C10,13.89 10.89,13 12,13A2,2 0 0,1 14,15A2,2 0 0,1 12,17M18,20V10H6V20H18M18,8A2,2 0 0,1 20,10V20A2,2 0 0,1 18,22H6C4.89,22 4,21.1 4,20V10C4,8.89 4.89,8 6,8H7V6A5,5 0 0,1 12,1A5,5 0 0,1 17,6V8H18M12,3A3,3 0 0,0 9,6V8H15V6A3,3 0 0,0 12,3Z`,sl=`M14,19H18V5H14M6,19H10V5H6V19Z`,cl=`M12 2C11.5 2 11 2.19 10.59 2.59L2.59 10.59C1.8 11.37 1.8 12.63 2.59 13.41L10.59 21.41C11.37 22.2 12.63 22.2 13.41 21.41L21.41 13.41C22.2 12.63 22.2 11.37 21.41 10.59L13.41 2.59C13 2.19 12.5 2 12 2Z`,ll=`M12 3L1 9L5 11.18V17.18L12 21L19 17.18V11.18L21 10.09V17H23V9L12 3M18.82 9L12 12.72L5.18 9L12 5.28L18.82 9M17 16L12 18.72L7 16V12.27L12 15L17 12.27V16Z`,ul=`M6,2H18V8H18V8L14,12L18,16V16H18V22H6V16H6V16L10,12L6,8V8H6V2M16,16.5L12,12.5L8,16.5V20H16V16.5M12,11.5L16,7.5V4H8V7.5L12,11.5M10,6H14V6.75L12,8.75L10,6.75V6Z`,dl=`M21 20V2H3V20H1V23H23V20M19 4V11H13V4M5 4H11V11H5M5 20V13H11V20M13 20V13H19V20Z`,H=`M21 20V2H3V20H1V23H23V20M19 4V11H17V4M5 4H7V11H5M5 20V13H7V20M9 20V4H15V20M17 20V13H19V20Z`,U=e=>C`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${e}></path></svg>`,eu={good:`M17,8C8,10 5.9,16.17 3.82,21.34L5.71,22L6.66,19.7C7.14,19.87 7.64,20 8,20C19,20 22,3 22,3C21,5 14,5.25 9,6.25C4,7.25 2,11.5 2,13.5C2,15.5 3.75,17.25 3.75,17.25C7,8 17,8 17,8Z`,fair:`M12 2A10 10 0 0 0 2 12A10 10 0 0 0 12 22A10 10 0 0 0 22 12A10 10 0 0 0 12 2M12 4A8 8 0 0 1 20 12A8 8 0 0 1 12 20V4Z`,poor:`M13 14H11V9H13M13 18H11V16H13M1 21H23L12 2L1 21Z`,bad:`M13 13H11V7H13M11 15H13V17H11M15.73 3H8.27L3 8.27V15.73L8.27 21H15.73L21 15.73V8.27L15.73 3Z`,unknown:rl},tu={none:uc,open_window:H,keep_open:H,air_briefly:H,close_window:dl,keep_closed:dl,run_fan:tl,stop_fan:`M12.5,2C9.64,2 8.57,4.55 9.29,7.47L15,13.16C15.87,13.37 16.81,13.81 17.28,14.73C18.46,17.1 22.03,17 22.03,12.5C22.03,8.92 18.05,8.13 14.35,10.13C14.03,9.73 13.61,9.42 13.13,9.22C13.32,8.29 13.76,7.24 14.75,6.75C17.11,5.57 17,2 12.5,2M3.28,4L2,5.27L4.47,7.73C3.22,7.74 2,8.87 2,11.5C2,15.07 5.96,15.85 9.65,13.87C9.97,14.27 10.4,14.59 10.89,14.79C10.69,15.71 10.25,16.75 9.27,17.24C6.91,18.42 7,22 11.5,22C13.8,22 14.94,20.36 14.94,18.21L18.73,22L20,20.72L3.28,4Z`,run_purifier:sc,open_door:el},nu={wait:ul,rest:dl,window:H,tilt:H,cross:H,door:el,fan:tl,purifier:sc},ru={loading:ul,offline:`M19.8 22.6L17.15 20H6.5Q4.2 20 2.6 18.4T1 14.5Q1 12.58 2.19 11.08 3.38 9.57 5.25 9.15 5.33 8.95 5.4 8.76 5.5 8.57 5.55 8.35L1.4 4.2L2.8 2.8L21.2 21.2M6.5 18H15.15L7.1 9.95Q7.05 10.23 7.03 10.5 7 10.73 7 11H6.5Q5.05 11 4.03 12.03 3 13.05 3 14.5 3 15.95 4.03 17 5.05 18 6.5 18M11.13 14M21.6 18.75L20.15 17.35Q20.58 17 20.79 16.54 21 16.08 21 15.5 21 14.45 20.27 13.73 19.55 13 18.5 13H17V11Q17 8.93 15.54 7.46 14.08 6 12 6 11.33 6 10.7 6.16 10.07 6.33 9.5 6.68L8.05 5.23Q8.93 4.63 9.91 4.31 10.9 4 12 4 14.93 4 16.96 6.04 19 8.07 19 11 20.73 11.2 21.86 12.5 23 13.78 23 15.5 23 16.5 22.63 17.31 22.25 18.15 21.6 18.75M14.83 12.03Z`,no_device:il,room_not_found:il,no_rooms:`M17 14H19V17H22V19H19V22H17V19H14V17H17V14M5 20V12H2L12 3L22 12H17V10.19L12 5.69L7 10.19V18H12C12 18.7 12.12 19.37 12.34 20H5Z`,starting:ll,stopped:sl,failed:sl,no_sensors:oc,no_readings:oc};function W(e,t){let n=t(`empty_state.${e}.title`),r=t(`empty_state.${e}.description`);return C`<div class="empty-state" role="status">
    ${U(ru[e])}<b>${n}</b><span>${r}</span>
  </div>`}var G=(e,t,n=``)=>C`<p class="note ${n}">${U(e)}${t}</p>`,K=e`
  :host {
    display: block;
    color: var(--primary-text-color);
    font-size: var(--ha-font-size-m, 14px);
    line-height: 1.4;
    text-wrap: pretty;
    --muted-color: var(--secondary-text-color);
    --surface-color: color-mix(in srgb, var(--primary-text-color) 5%, transparent);
    --card-color: var(--ha-card-background, var(--card-background-color));
    --corner-radius: min(var(--ha-card-border-radius, 12px), 12px);
    --small-font-size: var(--ha-font-size-s, 12px);
    --level-color: var(--state-inactive-color, #9e9e9e);
    /* Mixed with the text color for sufficient contrast in light and dark themes. */
    --link-color: color-mix(in srgb, var(--primary-color) 72%, var(--primary-text-color));
  }
  * {
    box-sizing: border-box;
  }
  .good {
    --level-color: var(--green-color, #4caf50);
  }
  .fair,
  .dry {
    --level-color: var(--amber-color, #ffc107);
  }
  .poor {
    --level-color: var(--deep-orange-color, #ff6f22);
  }
  .bad {
    --level-color: var(--red-color, #f44336);
  }
  .unknown {
    --level-color: var(--state-inactive-color, #9e9e9e);
  }
  h2,
  h3,
  p,
  ul {
    margin: 0;
    padding: 0;
    font: inherit;
    list-style: none;
  }
  b,
  h2,
  h3 {
    font-weight: var(--ha-font-weight-medium, 500);
  }
  small,
  .muted {
    color: var(--muted-color);
    font-size: var(--small-font-size);
  }
  .icon {
    flex: none;
    width: var(--icon-size, 20px);
    height: var(--icon-size, 20px);
    fill: currentColor;
  }
  .badge {
    display: grid;
    flex: none;
    place-items: center;
    width: 36px;
    height: 36px;
    border-radius: 50%;
    color: color-mix(in srgb, var(--level-color) 88%, var(--primary-text-color));
    background: color-mix(in srgb, var(--level-color) 20%, transparent);
  }
  .line-clamp {
    display: -webkit-box;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .visually-hidden {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }
  button {
    padding: 0;
    border: 0;
    color: inherit;
    background: none;
    font: inherit;
    text-align: start;
    cursor: pointer;
    -webkit-tap-highlight-color: transparent;
  }
  :focus-visible {
    outline: 2px solid var(--primary-color);
    outline-offset: 1px;
  }
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
  .button {
    --icon-size: 18px;
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 6px;
    min-height: 36px;
    padding: 0 14px;
    border-radius: 18px;
    color: var(--link-color);
    background: color-mix(in srgb, var(--primary-color) 12%, transparent);
    font-weight: var(--ha-font-weight-medium, 500);
  }
  .button.primary {
    color: var(--text-primary-color, white);
    background: color-mix(in srgb, var(--primary-color) 82%, black);
  }
  .button.text-only {
    background: none;
  }
  .button:hover {
    box-shadow: inset 0 0 0 20px var(--surface-color);
  }
  .button[aria-disabled="true"] {
    opacity: 0.5;
    cursor: progress;
  }
  .note {
    --icon-size: 16px;
    display: flex;
    gap: 8px;
    color: var(--muted-color);
    font-size: var(--small-font-size);
    overflow-wrap: anywhere;
  }
  .note.error {
    color: var(--primary-text-color);
  }
  .note.error .icon {
    color: var(--deep-orange-color, #ff6f22);
  }
  .empty-state {
    --icon-size: 28px;
    display: grid;
    justify-items: center;
    gap: 4px;
    padding: 24px 16px;
    border-radius: var(--corner-radius);
    background: var(--surface-color);
    text-align: center;
  }
  .empty-state span {
    max-width: 36ch;
    font-size: var(--small-font-size);
  }
  .empty-state span,
  .empty-state .icon {
    color: var(--muted-color);
  }
  @media (forced-colors: active) {
    button {
      border: 1px solid;
    }
  }
`,q=`unstuffy-room-card`,iu=`unstuffy-building-card`,au=e=>`room-${e}`,ou=()=>rc([{name:`title`,selector:{text:{}}},{name:`building`,selector:{config_entry:{integration:L}}},{name:`sort`,selector:ic({now:`editor.sort.now`,week:`editor.sort.week`})},{name:`rows`,default:8,selector:{number:{min:1,max:200,mode:`box`}}}]),su=e`
  :host {
    height: 100%;
  }
  ha-card {
    display: flex;
    flex-direction: column;
    gap: 8px;
    height: 100%;
    padding: 14px;
    overflow: hidden auto;
  }
  ha-card > * {
    flex: none;
  }
  h2 {
    font-size: var(--ha-font-size-l, 16px);
  }

  .level-bar {
    display: flex;
    gap: 2px;
    height: 6px;
  }
  .level-bar i {
    min-width: 6px;
    border-radius: 3px;
    background: var(--level-color);
  }
  .summary {
    --icon-size: 14px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px 10px;
  }
  .count {
    display: flex;
    align-items: center;
    gap: 3px;
  }
  .count .icon {
    color: var(--level-color);
  }
  .caption {
    margin-inline-start: auto;
  }
  input {
    height: 38px;
    padding: 0 14px;
    border: 0;
    border-radius: 19px;
    color: inherit;
    background: var(--surface-color);
    font: inherit;
  }
  input::placeholder {
    color: var(--muted-color);
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr));
    gap: 6px;
  }
  li:not(.expanded) {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  li.expanded {
    grid-column: 1 / -1;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 10px;
    width: 100%;
    min-height: 60px;
    padding: 6px 10px;
    background: color-mix(in srgb, var(--primary-text-color) 3.5%, transparent);
    border-radius: var(--corner-radius);
  }
  .row:hover {
    background: color-mix(in srgb, var(--primary-text-color) 8%, transparent);
  }
  .labels {
    display: grid;
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  .action {
    color: var(--link-color);
    font-weight: 500;
  }
  .action.urgent {
    color: color-mix(in srgb, var(--error-color) 80%, var(--primary-text-color));
  }
  .week {
    display: grid;
    justify-items: end;
    gap: 2px;
    line-height: 1.2;
  }

  .days {
    display: flex;
    align-items: end;
    height: 18px;
    gap: 2px;
  }
  .days i {
    width: 4px;
    border-radius: 2px;
    background: var(--divider-color);
  }
  .days .unmeasured {
    opacity: 0.35;
  }
  .days .above-limit {
    min-height: 4px;
    background: var(--deep-orange-color, #ff6f22);
  }
  unstuffy-room-card {
    height: auto;
    margin-top: 6px;
  }
`;function cu(e){return e.status!==`ready`||!e.verdict||e.action===null&&e.verdict.level===`good`?`unknown`:e.verdict.level}var lu=({action:e})=>e!==null&&e!==`none`;function uu(e,t){if(e.status!==`ready`)return t(`status.${e.status}`);if(!e.verdict)return e.faulty?t(`reading.sensor_fault`):e.missing?t(`verdict.quantity_unknown`,{quantity:t(`quantity.${e.missing}`)}):t(e.estimates?`verdict.estimates_only`:`verdict.no_readings`);let{quantity:n,level:r,estimated:i}=e.verdict,a=t(n===`humidity`&&e.dry?`level.humidity.dry`:`verdict.${n}.${r}`);return i?t(`verdict.estimated`,{verdict:a}):a}var du=`≈ `,ed=({value:e,estimated:t},n)=>e===null?`–`:(t?du:``)+n.formatNumber(e),td=(e,t)=>t.appendUnit(ed(e,t),e.unit),nd=8;function rd({action:e,means:t},n){return n(e===null?`advice.unknown`:e===`open_window`&&(t===`tilt`||t===`cross`)?`window_opening.${t}`:`action.${e}`)}function id(e){return C`<i
    class=${e?`above-limit`:e===null?`unmeasured`:``}
    style="height:${2+16*Math.min((e??0)/nd,1)}px"
  ></i>`}function ad({hours_above:e,days:t},n){if(e===null)return E;let r=n.formatWithUnit(e,`h`,+(e<10));return C`<span class="week" role="img" aria-label=${n.localize(`building.hours_above_limit`,{hours:r})}>
    <b>${r}</b><span class="days">${t.map(id)}</span>
  </span>`}var od={bad:4,poor:3,fair:2,unknown:1,good:0};function sd(e,t){let n=e.status===`ready`?e:void 0,r=cu(e),i=od[n&&lu(n)&&!n.under_way&&r===`good`?`fair`:r],a=n?.verdict?.limit?n.verdict.value/n.verdict.limit:0,o=[Number(n?.urgent??!1),i,a];return t===`week`?[n?.hours_above??-1,...o]:o}var cd=class extends nc{constructor(...e){super(...e),this.searchText=``,this.showAllRows=!1,this.subscription=new ii(this)}static{this.styles=[K,su]}static{this.getConfigForm=ou}setConfig(e){ac(e,ou()),super.setConfig(e)}getCardSize(){return 2+Math.min(this.subscription.rooms?.size??3,this.config?.rows??8)}getGridOptions(){return{columns:12,min_columns:9,rows:`auto`,min_rows:3}}willUpdate(){this.hass&&this.subscription.subscribe(this.hass.connection,{type:`${L}/subscribe_rooms`}),this.expandedRoom&&(this.expandedRoom.card.hass=this.hass)}render(){return C`<ha-card>
      <h2>${this.config?.title||this.formatter.localize(`building.title`)}</h2>
      ${this.renderContent()}
    </ha-card>`}renderContent(){let{subscription:e}=this,{localize:t,language:n}=this.formatter,{building:r,sort:i=`now`,rows:a=8}=this.config??{};if(e.isOffline)return W(`offline`,t);if(!e.rooms)return W(`loading`,t);let o=[...e.rooms].filter(([,e])=>!r||e.building===r);if(!o.length)return W(`no_rooms`,t);let s=o.length>a,c=s?this.searchText.trim().toLowerCase():``,l=o.filter(([,e])=>e.name.toLowerCase().includes(c)),u=function(e,t,n){let r=new Intl.Collator(n,{numeric:!0});return[...e].sort(([,e],[,n])=>{let i=sd(e,t);return sd(n,t).map((e,t)=>e-(i[t]??0)).find(Boolean)??r.compare(e.name,n.name)})}(l,i,n).filter(([e],t)=>this.showAllRows||t<a||e===this.expandedRoom?.deviceId),d=o.map(([,e])=>e);return C`
      ${s?this.renderSearchField():E} ${function(e,t){let n=e.map(cu).map(e=>e===`bad`?`poor`:e),r=[`poor`,`fair`,`good`,`unknown`].map(e=>({level:e,count:n.filter(t=>t===e).length})).filter(({count:e})=>e),i=r.map(({level:e,count:n})=>{let r=t(`building.count.${e}`,{count:n});return C`<span class="count ${e}">${U(eu[e])}${r}</span>`});return C`<div class="level-bar" aria-hidden="true">
      ${r.map(({level:e,count:t})=>C`<i class=${e} style="flex-grow:${t}"></i>`)}
    </div>
    <p class="summary muted">
      ${i}<span class="caption" aria-hidden="true">${t(`building.week_caption`)}</span>
    </p>`}(d,t)}
      <ul>
        ${ti(u,([e])=>e,e=>this.renderRow(e))}
      </ul>
      ${l.length?E:C`<p class="muted" role="status">${t(`building.no_match`)}</p>`}
      ${l.length>a?this.renderShowAllButton(l.length):E}
    `}renderSearchField(){let e=this.formatter.localize(`building.search`);return C`<input
      type="search"
      placeholder=${e}
      aria-label=${e}
      .value=${this.searchText}
      @input=${e=>this.searchText=e.target.value}
    />`}renderShowAllButton(e){return C`<button class="button text-only" @click=${()=>this.showAllRows=!this.showAllRows}>
      ${this.formatter.localize(this.showAllRows?`common.show_fewer`:`building.show_all`,{count:e})}
    </button>`}renderRow([e,t]){let n=this.expandedRoom?.deviceId===e?this.expandedRoom.card:void 0,r=this.config?.room_views?void 0:!!n;return C`<li class=${n?`expanded`:``}>
      <button class="row" aria-expanded=${r??E} @click=${()=>this.handleRowClick(e)}>
        ${ar([t,this.formatter],()=>function(e,t){let n=cu(e),r=e.status===`ready`?e:void 0,i=r?.verdict&&` · ${td(r.verdict,t)}`;return C`<span class="badge ${n}">${U(eu[n])}</span>
    <span class="labels">
      <b class="line-clamp">${e.name}</b>
      <small>${uu(e,t.localize)}${i}</small>
      ${r?function(e,t){let{localize:n}=t,r=rd(e,n);if(!lu(e))return e.faulty&&e.verdict?C`<small>${n(`reading.sensor_fault`)}</small>`:e.action===null?C`<small>${r}</small>`:E;if(e.under_way)return C`<small>${n(`advice.action_in_progress`,{action:r})}</small>`;let i=e.minutes&&n(`format.minutes`,{minutes:t.formatNumber(e.minutes)}),a=[r,e.urgent?n(`advice.urgent`):i].filter(Boolean).join(` · `);return C`<small class="action ${e.urgent?`urgent`:``}">${a}</small>`}(r,t):E}
    </span>
    ${r?ad(r,t):E}`}(t,this.formatter))}
      </button>
      ${n}
    </li>`}handleRowClick(e){if(this.config?.room_views){let t=`/${location.pathname.split(`/`)[1]}/${au(e)}`;history.pushState(null,``,t),window.dispatchEvent(new CustomEvent(`location-changed`,{detail:{replace:!1}}))}else if(this.expandedRoom?.deviceId===e)this.expandedRoom=void 0;else{let t=document.createElement(q);t.setConfig({device:e}),this.expandedRoom={deviceId:e,card:t}}}};V([N()],cd.prototype,`searchText`,void 0),V([N()],cd.prototype,`showAllRows`,void 0),V([N()],cd.prototype,`expandedRoom`,void 0),B(iu,cd),ds(`customCards`,`building`,{type:iu,preview:!0});
/**
* @license
* Copyright 2021 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/var ld=nr(class extends rr{constructor(){super(...arguments),this.key=E}render(e,t){return this.key=e,t}update(e,[t,n]){return t!==this.key&&(ur(e),this.key=t),n}}),J=e=>e.name_by_user??e.name??``,ud=e=>e?.model===`Room`&&!e.disabled_by&&e.identifiers.some(([e])=>e===`unstuffy`),dd=e=>Object.values(e.entities).filter(t=>t.platform===`unstuffy`&&t.entity_id in e.states);function ef(e){let t=new Set(dd(e).map(e=>e.device_id));return tf(e,e=>ud(e)&&t.has(e.id))}function tf(e,t){let n=new Intl.Collator(e.locale.language,{numeric:!0});return Object.values(e.devices).filter(t).sort((e,t)=>n.compare(J(e),J(t)))}var nf=e`
  :host {
    --below-limit-color: var(--primary-color);
    --above-limit-color: var(--deep-orange-color, #ff6f22);
    --plan-color: var(--green-color, #4caf50);
  }
  .plot {
    position: relative;
    border-radius: 4px;
    direction: ltr;
    touch-action: pan-y;
    user-select: none;
  }
  .plot > svg {
    display: block;
    width: 100%;
    overflow: visible;
  }
  text {
    fill: var(--muted-color);
    font-size: 11px;
    stroke: var(--card-color);
    stroke-width: 3px;
    stroke-opacity: 0.7;
    stroke-linejoin: round;
    paint-order: stroke;
  }
  .strong {
    font-weight: 500;
  }
  .end {
    text-anchor: end;
  }
  .middle {
    text-anchor: middle;
  }
  .grid {
    stroke: var(--divider-color);
    opacity: 0.6;
  }
  .now,
  .cursor {
    stroke: var(--muted-color);
    opacity: 0.4;
  }
  .limit {
    stroke: var(--above-limit-color);
    opacity: 0.65;
  }
  .above-limit {
    stop-color: var(--above-limit-color);
  }
  .below-limit {
    stop-color: var(--below-limit-color);
  }
  .area {
    fill: url(#area-fill);
  }
  .band {
    fill: var(--below-limit-color);
    opacity: 0.19;
  }
  .measured {
    --series-color: url(#line-stroke);
  }
  .legend .measured,
  .forecast {
    --series-color: var(--below-limit-color);
  }
  .baseline {
    --series-color: var(--muted-color);
  }
  .plan {
    --series-color: var(--plan-color);
  }
  .line {
    fill: none;
    stroke: var(--series-color);
    stroke-width: 2.25;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .line.forecast {
    stroke-width: 2;
    stroke-dasharray: 5 5;
  }
  .line.baseline {
    stroke-dasharray: 0.1 4.5;
  }
  .line.plan {
    stroke-width: 2.75;
  }
  .dot,
  .marker {
    fill: var(--series-color);
    stroke: var(--card-color);
    stroke-width: 2;
  }
  .hollow {
    fill: var(--card-color);
    stroke: var(--series-color);
  }
  .marker {
    --series-color: var(--purple-color, #926bc7);
    stroke-width: 1.5;
  }
  .interval {
    fill: var(--link-color);
  }
  .interval.planned {
    fill: var(--plan-color);
  }
  .interval rect {
    fill-opacity: 0.2;
  }
  .planned rect {
    fill-opacity: 0.1;
    stroke: var(--plan-color);
    stroke-dasharray: 2 2;
  }
  .legend {
    --icon-size: 14px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px 12px;
    margin-top: 4px;
    color: var(--muted-color);
    font-size: var(--small-font-size);
  }
  .legend li {
    display: flex;
    align-items: center;
    gap: 5px;
  }
  .legend .icon {
    color: var(--link-color);
  }
  .tooltip {
    position: absolute;
    top: 0;
    display: grid;
    max-width: 70%;
    padding: 6px 10px;
    border: 1px solid var(--divider-color);
    border-radius: 8px;
    background: var(--card-background-color);
    box-shadow: 0 2px 8px rgb(0 0 0 / 12%);
    font-size: var(--small-font-size);
    pointer-events: none;
  }
`;function Y(e,t){let n=e.findIndex(e=>e[0]>=t),[r,i]=[e[n-1],e[n]];return i?.[0]===t?i[1]:!r||!i||r[1]===null||i[1]===null?null:r[1]+(i[1]-r[1])*(t-r[0])/(i[0]-r[0])}function rf(e){let t=[[]];for(let[n,r]of e)r===null?t.push([]):t.at(-1)?.push([n,r]);return t.filter(e=>e.length)}var af=[5,10,15,30,60,120,180,240,360,720],of=10,sf=7;function cf({series:e,band:t,limit:n}){let r=[...[...e.map(({points:e})=>e),t?.low??[],t?.high??[]].flat().map(([,e])=>e),n].filter(e=>e!=null),[i,a]=[Math.min(...r),Math.max(...r)],o=Math.max(a-i,of,a/5),s=Math.max((i+a)/2-.62*o,0),c=Math.max(s+1.1*o,a+.06*o),l=10**Math.floor(Math.log10((c-s)/4));return{min:s,max:c,ticks:lf(l*([1,2,5].find(e=>(c-s)/(e*l)<=5)??10),s,c)}}function lf(e,t,n){let r=Math.ceil(t/e);return Array.from({length:Math.floor(n/e)-r+1},(t,n)=>(r+n)*e)}var uf=class{constructor(e,t){this.plot=e,this.width=t,this.top=16,this.laneHeight=16,this.valueAxis=cf(e),this.left=8+sf*this.valueAxis.max.toFixed().length,this.bottom=this.top+Math.round(Math.min(Math.max(.35*t,120),220)),this.height=this.bottom+e.lanes.length*this.laneHeight+20}getX(e){let{start:t,end:n}=this.plot;return this.left+(this.width-this.left)*(e-t)/(n-t)}getY(e){let{min:t,max:n}=this.valueAxis;return this.bottom-(this.bottom-this.top)*(e-t)/(n-t)}getTimestamp(e){let{start:t,end:n}=this.plot;return t+(n-t)*(e-this.left)/(this.width-this.left)}buildPath(e){return`M${e.map(([e,t])=>`${this.getX(e).toFixed(1)},${this.getY(t).toFixed(1)}`).join(`L`)}h0`}},df=47,ep=12,tp=10,np=e=>Math.round(e)+.5;function rp(e,{kind:t,points:n}){return rf(n).map(n=>{let r=e.buildPath(n),i=`${r}V${e.bottom}H${e.getX(n[0]?.[0]??0)}Z`;return w`${t===`measured`?w`<path class="area" d=${i}/>`:E}
      <path class="line ${t}" d=${r}/>`})}var ip=(e,t)=>C`<li><svg width="18" height="12" aria-hidden="true">${e}</svg>${t}</li>`,ap={ArrowLeft:-1,ArrowRight:1,PageDown:-12,PageUp:12,Home:-1/0,End:1/0},X=class extends j{constructor(...e){super(...e),this.width=300,this.resizeObserver=new ResizeObserver(([e])=>{requestAnimationFrame(()=>this.width=e?.contentRect.width||this.width)})}static{this.styles=[K,nf]}connectedCallback(){super.connectedCallback(),this.resizeObserver.observe(this)}disconnectedCallback(){super.disconnectedCallback(),this.resizeObserver.disconnect()}get activeTimestamp(){return this.cursorTimestamp??this.plot.now??this.plot.end}render(){let{plot:e,formatter:t,activeTimestamp:n}=this,r=new uf(e,this.width),i=this.cursorTimestamp!==void 0,a=t.formatTime(n),o=function(e,t,n){let r=e.series.flatMap(({label:r,points:i})=>{let a=Y(i,t);return a===null?[]:`${r}: ${n.formatWithUnit(a,e.unit)}`}),i=Y(e.band?.low??[],t),a=Y(e.band?.high??[],t);if(e.band&&i&&a){let t={low:n.formatNumber(i),high:n.formatWithUnit(a,e.unit)};r.push(`${e.band.label}: ${n.localize(`format.range`,t)}`)}let o=e.lanes.flat().filter(({isPlanned:e,start:n,end:r})=>!e&&n<=t&&t<=r),s=e.markers.filter(e=>Math.abs(e.timestamp-t)<=300);return[...r,...[...o,...s].map(({label:e})=>e)]}(e,n,t),s=r.getX(n),c=e.series.filter(({kind:e})=>i||e===`measured`);return C`<div
        class="plot"
        role="slider"
        tabindex="0"
        aria-label=${t.localize(`chart.label`,{quantity:e.name})}
        aria-valuemin=${e.start}
        aria-valuemax=${e.end}
        aria-valuenow=${n}
        aria-valuetext=${[a,...o].join(`, `)}
        @keydown=${this.handleKeyDown}
        @pointerdown=${this.handlePointer}
        @pointermove=${this.handlePointer}
        @pointerleave=${this.clearCursor}
        @blur=${this.clearCursor}
      >
        <svg height=${r.height} aria-hidden="true">
          ${function(e){let{limit:t}=e.plot,n=t==null?0:e.getY(t)/e.bottom,r=t==null?`below-limit`:`above-limit`;return w`<defs>
    <linearGradient id="line-stroke" gradientUnits="userSpaceOnUse" x2="0" y2=${e.bottom}>
      <stop class=${r} offset=${n}/>
      <stop class="below-limit" offset=${n}/>
    </linearGradient>
    <linearGradient id="area-fill" gradientUnits="userSpaceOnUse" x2="0" y2=${e.bottom}>
      <stop class=${r} offset="0" stop-opacity=".34"/>
      <stop class="above-limit" offset=${n} stop-opacity=".14"/>
      <stop class="below-limit" offset=${n} stop-opacity=".2"/>
      <stop class="below-limit" offset="1" stop-opacity="0"/>
    </linearGradient>
  </defs>`}(r)} ${function(e){let{band:t}=e.plot;if(!t)return E;let n=[...rf(t.high).flat(),...rf(t.low).flat().reverse()];return w`<path class="band" d="${e.buildPath(n)}Z"/>`}(r)} ${function(e){let{plot:t,left:n,top:r,width:i,bottom:a}=e,o=(t,r)=>w`<path class=${r} d="M${n},${np(e.getY(t))}H${i}"/>`;return w`
    ${e.valueAxis.ticks.map(e=>o(e,`grid`))}
    ${t.now===void 0?E:w`<path class="now" d="M${np(e.getX(t.now))},${r-2}V${a}"/>`}
    ${t.limit==null?E:o(t.limit,`limit`)}`}(r)}
          ${e.series.map(e=>rp(r,e))} ${function(e){return e.plot.lanes.map((t,n)=>{let r=e.bottom+n*e.laneHeight+2;return t.map(({start:t,end:n,iconPath:i,isPlanned:a})=>{let o=Math.max(e.getX(t),e.left),s=Math.max(Math.min(e.getX(n),e.width)-o,3),c=a||o-e.left<14?s+2:-14,l=o+(s>=14?2:c);return w`<g class="interval ${a?`planned`:``}">
        <rect x=${o} y=${r} width=${s} height="14" rx="4"/>
        <path d=${i} transform="translate(${l},${r+1}) scale(.5)"/>
      </g>`})})}(r)}
          ${function(e){return e.plot.markers.map(({timestamp:t,value:n})=>{let r=n===null?e.top+6:e.getY(n);return w`<path class="marker" d="M${e.getX(t)},${r-6}l6,6l-6,6l-6,-6z"/>`})}(r)} ${function(e,t){let{left:n,width:r,height:i}=e,{limit:a,now:o,start:s,end:c}=e.plot,l=e.valueAxis.ticks.filter(t=>!a||Math.abs(e.getY(t)-e.getY(a))>ep),u=function(e,t,n,r){let i=af.find(r=>(t-e)/(60*r)<=n),a=Math.floor(e)-r;return lf(60*(i??1440),e-a,t-a).map(e=>a+e)}(s,c,Math.min((r-n)/df,tp),t.getSecondOfDay(s)).filter(t=>e.getX(t)<r-12),d=(r,i=``)=>w`<text class="end ${i}" x=${n-6} y=${e.getY(r)+4}>${t.formatNumber(r)}</text>`;return w`
    ${l.map(e=>d(e))} ${u.map(n=>w`<text class="middle" x=${e.getX(n)} y=${i-4}>${t.formatAxisTime(n)}</text>`)}
    ${a?d(a,`strong`):E}
    ${a?w`<text class="strong" x=${n} y=${e.getY(a)-4}>${t.localize(`chart.limit`)}</text>`:E}
    ${o?w`<text class="strong middle" x=${e.getX(o)} y="9">${t.localize(`chart.now`)}</text>`:E}`}(r,t)}
          ${function(e){return e.plot.series.map(({kind:t,points:n,endLabel:r})=>{let[i,a]=n.at(-1)??[];if(!r||!i||!a)return E;let[o,s]=[e.getX(i),e.getY(a)];return w`<circle class="dot hollow ${t}" cx=${o} cy=${s} r="3.5"/>
      <text class="strong middle" x=${Math.min(o+16,e.width-34)} y=${s-8}>${r}</text>`})}(r)}
          ${i?w`<path class="cursor" d="M${s},${r.top}V${r.bottom}"/>`:E}
          ${function(e,t,n){return n.map(({kind:n,points:r})=>{let i=Y(r,t);return i===null?E:w`<circle class="dot ${n}" cx=${e.getX(t)} cy=${e.getY(i)} r="4.5"/>`})}(r,n,c)}
        </svg>
        ${i?this.renderTooltip(s,a,o):E}
      </div>
      ${function(e,t){let n=e.series.filter(({kind:t})=>t!==`measured`||e.now===void 0),r=e.lanes.flatMap(e=>e.find(({isPlanned:e})=>!e)??[]);return C`<ul class="legend" aria-hidden="true">
    ${n.map(({kind:e,label:t})=>ip(w`<path class="line ${e}" d="M1,6H17"/>`,t))}
    ${e.band?ip(w`<rect class="band" y="1" width="18" height="10" rx="3"/>`,e.band.label):E}
    ${r.map(({iconPath:e,label:t})=>C`<li>${U(e)}${t}</li>`)}
    ${e.markers.length?ip(w`<path class="marker" d="M9,0l6,6l-6,6l-6,-6z"/>`,t(`chart.event`)):E}
  </ul>`}(e,t.localize)}`}renderTooltip(e,t,n){return C`<div class="tooltip" style=${e>this.width/2?`right:${this.width-e+10}px`:`left:${e+10}px`}>
      <b>${t}</b>${n.map(e=>C`<span>${e}</span>`)}
    </div>`}handlePointer(e){let t=e.clientX-this.getBoundingClientRect().left;this.setCursor(new uf(this.plot,this.width).getTimestamp(t))}handleKeyDown(e){e.key===`Escape`&&this.clearCursor();let t=ap[e.key];t!==void 0&&(e.preventDefault(),this.setCursor(this.activeTimestamp+t*300))}setCursor(e){let t=Math.round(e/300)*300;this.cursorTimestamp=Math.min(Math.max(t,this.plot.start),this.plot.end)}clearCursor(){this.cursorTimestamp=void 0}};V([M({attribute:!1})],X.prototype,`plot`,void 0),V([M({attribute:!1})],X.prototype,`formatter`,void 0),V([N()],X.prototype,`width`,void 0),V([N()],X.prototype,`cursorTimestamp`,void 0),B(`unstuffy-chart`,X);var op=1e4,sp=class{constructor(e){this.host=e,this.isPending=!1}renderButton(e,t,n=``){return C`<button class="button ${n}" aria-disabled=${this.isPending} @click=${()=>this.callAction(t)}>
      ${e}
    </button>`}renderResult(){if(!this.result)return E;let{message:e,isError:t}=this.result;return C`<p class="note ${t?`error`:``}" role="alert">
      ${U(t?cc:uc)}${e}
    </p>`}async callAction({action:e,data:t,describeResponse:n}){if(this.isPending)return;let{hass:r,deviceId:i}=this.host.target;this.setState(!0);try{let{response:a}=await r.callWS({type:`call_service`,domain:L,service:e,service_data:{...t,device_id:i},return_response:!!n});this.setState(!1,a&&n?.(a.rooms[0]))}catch(e){this.setState(!1,{message:await cp(r,e),isError:!0})}}setState(e,t){this.isPending=e,this.result=t,clearTimeout(this.resultTimer),t&&!t.isError&&(this.resultTimer=setTimeout(()=>this.setState(!1),op)),this.host.requestUpdate()}};async function cp(e,t){let{translation_domain:n,translation_key:r,translation_placeholders:i}=t;return(n?await e.loadBackendTranslation(`exceptions`,n):void 0)?.(`component.${n}.exceptions.${r}.message`,i)||t.message||R(e.locale.language)(`empty_state.offline.title`)}var lp=e`
  :host,
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }
  section {
    gap: 6px;
    padding-top: 12px;
    border-top: 1px solid var(--divider-color);
  }
  .tests {
    gap: 8px;
  }
  .metric {
    --series-color: var(--primary-color);
    display: grid;
    grid-template-columns: 9em 1fr 5.2em;
    align-items: center;
    gap: 8px;
    padding: 3px 0;
    line-height: 1.25;
  }
  .metric small {
    display: block;
  }
  .value {
    text-align: end;
    white-space: nowrap;
  }
  .assumed {
    --series-color: var(--muted-color);
  }
  .track {
    position: relative;
    height: 8px;
    border-radius: 4px;
    background: var(--surface-color);
  }
  .bar {
    position: absolute;
    inset-block: 0;
    border-radius: 4px;
    background: var(--series-color);
    opacity: 0.4;
  }
  .solid .bar {
    opacity: 1;
  }
  .marker {
    position: absolute;
    inset-block: -4px;
    width: 3px;
    margin-left: -1.5px;
    border-radius: 2px;
    background: var(--series-color);
  }
  .pill {
    --icon-size: 16px;
    display: flex;
    align-items: center;
    gap: 4px;
    min-height: 32px;
    padding: 0 12px;
    border: 1px solid var(--divider-color);
    border-radius: 16px;
    font-size: 13px;
  }
  .pill[aria-pressed="true"] {
    border-color: var(--primary-color);
    box-shadow: 0 0 0 1px var(--primary-color);
  }
  .progress {
    display: flex;
    gap: 8px;
    padding: 10px 12px;
    border-radius: var(--corner-radius);
    background: color-mix(in srgb, var(--level-color) 14%, transparent);
  }
  .progress.ready {
    --level-color: var(--green-color, #4caf50);
  }
  .progress.disturbed {
    --level-color: var(--deep-orange-color, #ff6f22);
  }
`,up=.01,dp=1.2,em={waiting:ul,measuring:ul,disturbed:cc,ready:`M12 2C6.5 2 2 6.5 2 12S6.5 22 12 22 22 17.5 22 12 17.5 2 12 2M12 20C7.59 20 4 16.41 4 12S7.59 4 12 4 20 7.59 20 12 16.41 20 12 20M16.59 7.58L10 14.17L7.41 11.59L6 13L10 17L18 9L16.59 7.58Z`},tm=1200,Z=class extends j{constructor(...e){super(...e),this.actions=new sp(this)}static{this.styles=[K,lp]}render(){let{room:e,formatter:t}=this,n=[function(e,t){let{localize:n}=t,r=Math.log(Math.max(Math.min(...e.map(({low:e})=>e)),up)/dp),i=Math.log(dp*Math.max(...e.map(({high:e})=>e))),a=e=>Math.max(100*(Math.log(e)-r)/(i-r),0);return C`<section>
    <h3>${n(`rates.title`)}</h3>
    <ul>
      ${e.map(({key:e,value:r,low:i,high:o,evidence:s})=>{let c=n(s?`rates.observed`:`rates.assumed`,{count:s}),l=n(`format.range`,{low:t.formatRate(i),high:t.formatRate(o)});return C`<li class="metric ${s?``:`assumed`}">
      <span>${n(`rates.name.${e}`)}<small>${c}</small></span>
      <span class="track" aria-hidden="true">
        <span class="bar" style="left:${a(i)}%;width:${a(o)-a(i)}%"></span>
        <span class="marker" style="left:${a(r)}%"></span>
      </span>
      <span class="value">
        <b>${s?``:du}${t.formatRate(r)}</b>
        <small>${l}</small>
      </span>
    </li>`})}
    </ul>
    <p class="muted">${n(`rates.help`)}</p>
  </section>`}(e.rates,t),function(e,t){let{localize:n}=t,r=C`<h3>${n(`forecast_error.title`)}</h3>`;if(!e)return C`<section>
      ${r}
      <p class="muted">${n(`forecast_error.no_data`)}</p>
    </section>`;let i=Math.max(e.error_ppm,e.no_change_error_ppm,1),a=t.formatWithUnit(100*e.share_in_range,`%`),o=(e,n,r)=>C`<li class="metric ${r}">
      <span>${e}</span>
      <span class="track" aria-hidden="true">
        <span class="bar" style="width:${100*n/i}%"></span>
      </span>
      <b class="value">${t.formatWithUnit(n,`ppm`)}</b>
    </li>`;return C`<section>
    ${r}
    <ul>
      ${o(n(`forecast_error.model`),e.error_ppm,`solid`)}
      ${o(n(`forecast_error.persistence`),e.no_change_error_ppm,`assumed`)}
    </ul>
    <p class="muted">${n(`forecast_error.coverage`,{percentage:a})}</p>
  </section>`}(e.record,t)],r=C`<section class="tests">
      ${e.test?this.renderActiveTest(e.test):this.renderTestPicker()} ${this.actions.renderResult()}
    </section>`;return C`${e.test?r:E}${n}${e.test?E:r}`}renderTestPicker(){let{tests:e}=this.room,{localize:t}=this.formatter,n=e.find(({scenario:e})=>e===this.selectedScenario);return C`<h3>${t(`tests.title`)}</h3>
      <p class="muted">${t(e.length?`tests.help`:`tests.sensor_required`)}</p>
      <div class="buttons">${e.map(e=>C`<button
        class="pill"
        aria-pressed=${e===n}
        @click=${()=>this.selectedScenario=e===n?void 0:e.scenario}
      >
        ${e.done?U(uc):E}${e.title}
      </button>`)}</div>
      ${n?this.renderSelectedTest(n):E}`}renderSelectedTest({scenario:e,instructions:t,done:n}){let{formatter:r,actions:i}=this,{localize:a}=r,o=n?a(`tests.last_completed`,{date:r.formatDate(n)}):E,s={action:`start_test`,data:{scenario:e}};return C`<p>${t} ${o}</p>
      ${this.renderAdminButtons([i.renderButton(a(`tests.start`),s,`primary`)])}`}renderActiveTest(e){let{formatter:t,actions:n}=this,{localize:r}=t,i=function(e,t,n){let r=e.curves.co2&&e.scenario!==`purifier`?`co2`:`pm25`,i=e.curves[r];if(!i?.measured.length)return;let a=[{kind:`measured`,label:n(`chart.measured`),points:i.measured},{kind:`baseline`,label:n(`chart.model`),points:i.modelled}];return{name:n(`quantity.${r}`),unit:i.unit,start:e.started,end:Math.max(t,e.started+tm),series:a.filter(({points:e})=>e.length),lanes:[],markers:[]}}(e,this.room.now,r),a=e.status===`ready`?`primary`:``,o={action:`reject_test`,data:{scenario:e.scenario}};return C`<h3>${r(`tests.running`,{title:e.title})}</h3>
      <p class="progress ${e.status}" role="status">
        ${U(em[e.status])}${e.message}
      </p>
      ${i?C`<unstuffy-chart .plot=${i} .formatter=${t}></unstuffy-chart>`:E}
      ${e.figures.length?C`<ul>
              ${e.figures.map(e=>C`<li>${e}</li>`)}
            </ul>`:E}
      <p class="muted">${e.instructions}</p>
      ${this.renderAdminButtons([n.renderButton(r(`tests.finish`),{action:`finish_test`},a),n.renderButton(r(`tests.cancel`),o,`text-only`)])}`}renderAdminButtons(e){return this.target.hass.user?.is_admin?C`<div class="buttons">${e}</div>`:G(ol,this.formatter.localize(`tests.admin_required`))}};V([M({attribute:!1})],Z.prototype,`room`,void 0),V([M({attribute:!1})],Z.prototype,`formatter`,void 0),V([M({attribute:!1})],Z.prototype,`target`,void 0),V([N()],Z.prototype,`selectedScenario`,void 0),B(`unstuffy-room-learned`,Z);
/**
* @license
* Copyright 2020 Google LLC
* SPDX-License-Identifier: BSD-3-Clause
*/var nm=nr(class extends rr{constructor(e){if(super(e),e.type!==P.PROPERTY&&e.type!==P.ATTRIBUTE&&e.type!==P.BOOLEAN_ATTRIBUTE)throw Error("The `live` directive is not allowed on child or event bindings");if(e.strings!==void 0)throw Error("`live` bindings can only contain a single expression")}render(e){return e}update(e,[t]){if(t===T||t===E)return t;let n=e.element,r=e.name;if(e.type===P.PROPERTY){if(t===n[r])return T}else if(e.type===P.BOOLEAN_ATTRIBUTE){if(!!t===n.hasAttribute(r))return T}else if(e.type===P.ATTRIBUTE&&n.getAttribute(r)===t+``)return T;return ur(e),t}}),rm=6900,Q=(e,t)=>t===e.options[0],im=(e,t)=>t.switched.length+t.by_hand.length>0||t.minutes!==null||e.under_way&&Q(e,t);function am(e,t){let{limit:n,value:r}=e.readings.find(({quantity:e})=>e===`co2`)??{},i=t.minutes!==null||e.running.includes(`window`)&&!t.window;if(!n||!r||!i||e.hazard)return;let a=[r,...t.curves.co2??[]],o=60*(t.minutes??0)/300,s=a.findIndex((e,t)=>t>=o&&e>n),[c,l]=[a[s-1],a[s]];if(!(c===void 0||l===void 0||s<=o))return 300*(s-(l-n)/(l-c))}function om(e,{quantity:t,value:n},r,i){let a=(t,r,i=rm)=>{let a=e.now+i,o=[[e.now,n],...r.map((e,n)=>[t+(n+1)*300,e]).filter(([t])=>t>e.now+150)];return[...o.filter(([e])=>e<a),[a,Y(o,a)]]},o=t===`co2`?e.forecast:null,s=e.past.end??e.now,c=i?.curves[t],[l,u]=e.under_way&&Q(e,i)?[`rest`,`chart.equipment_off`]:[`wait`,e.running.includes(`window`)?`chart.window_stays_open`:`chart.no_action`],d=e.options.find(e=>e.means===l&&e!==i)?.curves[t],f=[];if(o&&!c){let e=a(s,o.median);f.push({kind:`forecast`,label:r(`chart.forecast`),points:e})}else if(d){let t=a(e.now,d);f.push({kind:`baseline`,label:r(u),points:t})}if(c){let n=t===`co2`?am(e,i):void 0,o=n!==void 0&&n<rm;f.push({kind:`plan`,label:r(Q(e,i)?`chart.recommended_option`:`chart.selected_option`),points:a(e.now,c,o?n:void 0),endLabel:o?r(`chart.next_airing`):void 0})}return o?{series:f,band:{label:r(c?`chart.forecast_range_with_plan`:`chart.forecast_range`),low:a(s,o.low),high:a(s,o.high)}}:{series:f}}var sm=3,cm=.1;function lm(e,t,n){let r=e.readings.find(({quantity:t})=>t===(e.concern??`co2`)),i=r&&r.quantity!==`voc`?t[r.quantity]:null;if(!r||i===null)return;let a=r.quantity===`co2`?10*Math.round(i/10):i;return{quantity:r.quantity,value:n.formatWithUnit(a,r.unit)}}function um(e,t,n){let{switched:r,announce:i,plan:a,minutes:o}=e;if(e.ruled_out)return[];let s=[];if(r.length){let e={action:`apply_ventilation`,data:{plan:a},describeResponse:e=>e.applied.length?{message:t(`options.applied`,{minutes:e.minutes})}:{message:t(`options.not_applied`),isError:!0}};s.push(n.renderButton(t(`options.apply`),e,`primary`))}if(i&&!r.includes(`window`)){let e={action:i,data:i===`window_opened`&&o?{minutes:o}:{}};s.push(n.renderButton(t(`options.${i}`),e,`primary`))}return s}var dm=e=>e.charAt(0).toUpperCase()+e.slice(1),eh=e=>5*Math.ceil(e/5);function th({action:e,advice:t,verdict:n},r){return e===null||e===`none`&&!n?{title:r(`advice.unknown`),iconPath:rl}:{title:t.step?dm(t.step):r(`action.${e}`),iconPath:tu[e]}}function nh(e,t,{isExpanded:n,onToggle:r,buttons:i}){let{localize:a}=t,{cause:o,unchecked:s}=e.advice,{title:c,iconPath:l}=th(e,a),u=[o&&`${o}.`,function(e,t){let{localize:n}=t,[r]=e.options;if(e.action===null)return;if(r&&e.action===`close_window`){let t=am(e,r);return t?n(`advice.next_airing_in`,{minutes:eh(t/60)}):void 0}if(r&&e.concern&&im(e,r)){let i=lm(e,r,t);if(!i)return;let a=n(`quantity_in_sentence.${i.quantity}`),o=function(e,t){let n=e.readings.find(({quantity:t})=>t===e.concern),r=n?.limit;if(!r||t.minutes||(n.value??0)<=r)return;let i=t.curves[n.quantity]?.findIndex(e=>e<=r)??-1;return i<0?void 0:(i+1)*300/60}(e,r);return o?n(`advice.below_limit_in`,{quantity:a,minutes:o}):n(r.minutes?`advice.value_after_airing`:`advice.value_after_hour`,{quantity:a,value:i.value})}if(!e.forecast||e.forecast.doubtful||e.action!==`none`)return;let i=e.forecast.minutes_to_limit;return i===null?n(`advice.stays_below_limit`):i?n(`advice.limit_reached_in`,{minutes:eh(i)}):void 0}(e,t),s&&a(`advice.unchecked`,{conditions:s})],d=lu(e)&&!e.under_way&&(e.urgent||!e.snoozed_until),f=e.under_way?C` <span class="tag">${a(`advice.in_progress`)}</span>`:E,p=C`${U(l)}<b aria-live="polite">${c}${f}</b>`;return C`<div class="advice ${e.urgent?`urgent`:``} ${d?`actionable`:``}">
    ${r?C`<button
            class="advice-title"
            aria-expanded=${n}
            title=${a(`options.compare`)}
            @click=${r}
          >
            ${p}<span class="chevron">${U(dc)}</span>
          </button>`:C`<div class="advice-title">${p}</div>`}
    <div class="advice-details"><small>${u.filter(Boolean).join(` `)}</small>${i}</div>
  </div>`}var rh=e`
  :host {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    container-type: inline-size;
  }
  .labels {
    display: grid;
    flex: 1;
    min-width: 0;
  }
  .advice {
    --advice-color: var(--primary-color);
    position: relative;
    display: grid;
    gap: 4px;
    padding: 10px 10px 10px 12px;
    border-radius: var(--corner-radius);
    background: var(--surface-color);
  }
  .advice.urgent {
    --advice-color: var(--red-color, #f44336);
  }
  .advice.actionable {
    background: color-mix(in srgb, var(--advice-color) 13%, transparent);
  }
  .advice-title,
  .advice-details {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .advice-title b,
  .advice-details small {
    flex: 1;
  }
  .advice-title b {
    font-size: 15px;
    text-wrap: balance;
  }
  /* Extends the click target to the whole banner. Its action buttons are stacked above. */
  button.advice-title::after {
    content: "";
    position: absolute;
    inset: 0;
  }
  .advice-details {
    flex-wrap: wrap;
  }
  .advice-details small {
    min-width: 45%;
  }
  .advice-details .button {
    position: relative;
  }
  .advice-title > .icon,
  .chevron {
    display: flex;
    color: var(--muted-color);
  }
  .actionable .advice-title > .icon {
    color: var(--advice-color);
  }
  .advice-title[aria-expanded="true"] .chevron {
    rotate: 180deg;
  }
  .tag {
    padding: 1px 7px;
    border-radius: 9px;
    background: color-mix(in srgb, var(--green-color, #4caf50) 22%, transparent);
    font-size: 11px;
    font-weight: 500;
    white-space: nowrap;
    vertical-align: 1px;
  }
  .chips {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
  .chip {
    --icon-size: 18px;
    display: flex;
    flex: 1 1 40%;
    align-items: center;
    gap: 8px;
    padding: 5px 6px 5px 9px;
    border: 1px solid var(--divider-color);
    border-radius: calc(var(--corner-radius) - 2px);
    line-height: 1.3;
  }
  .chip:hover {
    background: var(--surface-color);
  }
  .chip .icon {
    color: var(--level-color);
  }
  .chip.estimated {
    border: 1px dashed color-mix(in srgb, var(--muted-color) 55%, transparent);
  }
  .chip[aria-pressed="true"] {
    background: color-mix(in srgb, var(--primary-text-color) 8%, transparent);
  }
  @container (max-width: 305px) {
    .chip {
      --icon-size: 14px;
      display: grid;
      grid-template-columns: auto 1fr;
      align-content: start;
      gap: 0 4px;
      padding-inline: 7px 2px;
    }
    .chip .labels {
      display: contents;
    }
    .chip .labels > small {
      grid-area: 1 / 1 / 2 / 3;
    }
  }
  @container (min-width: 600px) {
    .chip {
      flex-basis: 15%;
    }
  }
  .options {
    display: grid;
    gap: 2px;
  }
  .option {
    position: relative;
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 6px 10px;
    border: 2px solid transparent;
    border-radius: var(--corner-radius);
    cursor: pointer;
  }
  .option > .icon {
    color: var(--muted-color);
  }
  .option:hover {
    background: var(--surface-color);
  }
  .option.selected {
    border-color: var(--green-color, #4caf50);
  }
  .option:has(:focus-visible) {
    outline: 2px solid var(--primary-color);
  }
  .cost {
    display: grid;
    text-align: end;
    white-space: nowrap;
  }
  .link {
    color: var(--link-color);
    text-decoration: underline;
  }
  .note.event {
    color: inherit;
  }
  .note.event .icon {
    padding: 2px;
    color: var(--purple-color, #926bc7);
  }
  .note + .note {
    margin-top: -6px;
  }
`,ih={none:`good`,low:`good`,elevated:`fair`,high:`poor`};function ah({quantity:e,level:t,faulty:n}){return t?e===`humidity`||t===`dry`?`level.humidity.${t}`:e===`co2`?`level.co2.${t}`:`level.pollutant.${t}`:n?`reading.sensor_fault`:`reading.missing`}function oh({readings:e,risk:t},n){let{localize:r}=n,i=e.map(e=>({id:e.quantity,name:r(`quantity.${e.quantity}`),value:e.level?td(e,n):void 0,level:e.level===`dry`?`fair`:e.level??`unknown`,levelLabel:r(ah(e)),isEstimated:e.estimated}));return t&&i.push({id:`risk`,name:r(`risk.name`),level:ih[t.level],levelLabel:r(`risk.level.${t.level}`),isEstimated:!0}),i}var sh=[`window`,`fan`,`purifier`],ch=3600,lh=300;function uh({past:e,now:t},{quantity:n,value:r,estimated:i}){let a=e.values[n]??[];return[...a.map((n,r)=>[(e.end??t)-(a.length-r-.5)*300,n]).filter(([e])=>e<t),[t,i?null:r]]}var $=class extends j{constructor(...e){super(...e),this.showOptions=!1,this.showAllOptions=!1,this.showRiskHelp=!1,this.actions=new sp(this),this.toggleOptions=()=>{this.showOptions=!this.showOptions,this.showAllOptions=!1,this.selectedPlanId=void 0}}static{this.styles=[K,rh]}get selectedOption(){let{action:e,options:t}=this.room;if(e!==null)return t.find(({plan:e})=>e===this.selectedPlanId)??t[0]}get plottedReading(){let{readings:e,concern:t,verdict:n}=this.room;return[this.selectedQuantity,t,n?.quantity].flatMap(t=>e.filter(({quantity:e})=>e===t))[0]??e[0]}render(){return C`${this.renderContent()} ${function(e,t){let{localize:n}=t,{forecast:r,test:i,snoozed_until:a}=e,o=e.readings.find(({quantity:e})=>e===`co2`),s=o&&(!o.estimated||e.past.values.co2),c=e.events.filter(({end:e})=>e===null).map(({message:e,start:r})=>n(`note.event`,{time:t.formatTime(r),message:e}));return[...e.faults.map(e=>G(cc,e,`error`)),...c.map(e=>G(cl,e,`event`)),i&&G(`M5,19A1,1 0 0,0 6,20H18A1,1 0 0,0 19,19C19,18.79 18.93,18.59 18.82,18.43L13,8.35V4H11V8.35L5.18,18.43C5.07,18.59 5,18.79 5,19M6,22A3,3 0 0,1 3,19C3,18.4 3.18,17.84 3.5,17.37L9,7.81V6A1,1 0 0,1 8,5V4A2,2 0 0,1 10,2H14A2,2 0 0,1 16,4V5A1,1 0 0,1 15,6V7.81L20.5,17.37C20.82,17.84 21,18.4 21,19A3,3 0 0,1 18,22H6M13,16L14.34,14.66L16.27,18H7.73L10.39,13.39L13,16M12.5,12A0.5,0.5 0 0,1 13,12.5A0.5,0.5 0 0,1 12.5,13A0.5,0.5 0 0,1 12,12.5A0.5,0.5 0 0,1 12.5,12Z`,n(`tests.running`,{title:i.title})),a&&G(`M10,21H14A2,2 0 0,1 12,23A2,2 0 0,1 10,21M21,19V20H3V19L5,17V11C5,7.9 7.03,5.17 10,4.29C10,4.19 10,4.1 10,4A2,2 0 0,1 12,2A2,2 0 0,1 14,4C14,4.1 14,4.19 14,4.29C16.97,5.17 19,7.9 19,11V17L21,19M17,11A5,5 0 0,0 12,6A5,5 0 0,0 7,11V18H17V11M9,9V11H12.24L9,13.7V16H15V14H11.76L15,11.3V9H9Z`,n(`note.snoozed`,{time:t.formatTime(a)})),e.advice.night&&G(`M17.75,4.09L15.22,6.03L16.13,9.09L13.5,7.28L10.87,9.09L11.78,6.03L9.25,4.09L12.44,4L13.5,1L14.56,4L17.75,4.09M21.25,11L19.61,12.25L20.2,14.23L18.5,13.06L16.8,14.23L17.39,12.25L15.75,11L17.81,10.95L18.5,9L19.19,10.95L21.25,11M18.97,15.95C19.8,15.87 20.69,17.05 20.16,17.8C19.84,18.25 19.5,18.67 19.08,19.07C15.17,23 8.84,23 4.94,19.07C1.03,15.17 1.03,8.83 4.94,4.93C5.34,4.53 5.76,4.17 6.21,3.85C6.96,3.32 8.14,4.21 8.06,5.04C7.79,7.9 8.75,10.87 10.95,13.06C13.14,15.26 16.1,16.22 18.97,15.95M17.33,17.97C14.5,17.81 11.7,16.64 9.53,14.5C7.36,12.31 6.2,9.5 6.04,6.68C3.23,9.82 3.34,14.64 6.35,17.66C9.37,20.67 14.19,20.78 17.33,17.97Z`,e.advice.night),!s&&e.readings.length&&G(`M11,9H13V7H11M12,20C7.59,20 4,16.41 4,12C4,7.59 7.59,4 12,4C16.41,4 20,7.59 20,12C20,16.41 16.41,20 12,20M12,2A10,10 0 0,0 2,12A10,10 0 0,0 12,22A10,10 0 0,0 22,12A10,10 0 0,0 12,2M11,17H13V11H11V17Z`,n(`note.no_co2_sensor`)),s&&r?.doubtful&&G(`M11,9H13V7H11M12,20C7.59,20 4,16.41 4,12C4,7.59 7.59,4 12,4C16.41,4 20,7.59 20,12C20,16.41 16.41,20 12,20M12,2A10,10 0 0,0 2,12A10,10 0 0,0 12,22A10,10 0 0,0 22,12A10,10 0 0,0 12,2M11,17H13V11H11V17Z`,n(`note.uncertain_forecast`)),s&&r&&!e.record&&G(`M12 3L1 9L5 11.18V17.18L12 21L19 17.18V11.18L21 10.09V17H23V9L12 3M18.82 9L12 12.72L5.18 9L12 5.28L18.82 9M17 16L12 18.72L7 16V12.27L12 15L17 12.27V16Z`,n(`note.still_learning`))].filter(Boolean)}(this.room,this.formatter)}`}renderContent(){let{room:e,formatter:t,actions:n,selectedOption:r}=this,{localize:i}=t;if(!e.verdict&&!lu(e)&&e.readings.every(({value:e})=>e===null))return C`${W(e.readings.length?`no_readings`:`no_sensors`,i)} ${n.renderResult()} ${this.renderChart()}`;let a=this.showOptions&&r!==void 0,o=r&&e.may_control&&!a&&!e.under_way;return C`${nh(e,t,{isExpanded:a,onToggle:r&&this.toggleOptions,buttons:o?um(r,i,n):[]})} ${a?E:n.renderResult()} ${this.renderChart()}
    ${a?this.renderComparison(r):this.renderReadings()}`}renderChart(){let{room:e,formatter:t,config:n,plottedReading:r}=this;if(n.hide_chart||!r)return E;let i=function(e,t,n,r,i){let a=uh(e,t),o=a.find(([,e])=>e!==null)?.[0]??e.now,s=Math.max(e.now-3600*n,Math.min(o,e.now-ch)),c=i&&im(e,i)?i:void 0,l=om(e,t,r,c),u=l.series.length>0,d=a.filter(([e])=>e>=s),f=[...l.series,{kind:`measured`,label:r(`chart.measured`),points:d}].filter(({points:e})=>e.some(([,e])=>e!==null));if(f.length)return{name:r(`quantity.${t.quantity}`),unit:t.unit,limit:t.limit,start:s,now:e.now,end:e.now+(u?rm:lh*n),series:f,band:l.band,lanes:sh.map(t=>function(e,t,n,r){let i={label:n(`chart.equipment.${t}`),iconPath:nu[t]},a=e.past.values[t]??[],o=e.past.end??e.now,s=[];if([...a,Number(e.running.includes(t))].forEach((t,n)=>{let r=o-(a.length-n)*300,c=n===a.length?e.now:Math.min(r+300,e.now);if(!t||r>c)return;let l=s.at(-1);l?.end===r?l.end=c:s.push({...i,start:r,end:c})}),r?.[t]){let n=t===`window`&&r.minutes?60*r.minutes:rm;s.push({...i,start:e.now,end:e.now+n,isPlanned:!0})}return s}(e,t,r,u?c:void 0)).map(e=>e.filter(({end:e})=>e>s)).filter(e=>e.length),markers:e.events.filter(e=>e.start>=s).map(n=>{let r=Math.min(n.start,e.now);return{timestamp:r,value:n.quantity===t.quantity?Y(d,r):null,label:n.message}})}}(e,r,n.hours??3,t.localize,this.selectedOption);return i?C`<unstuffy-chart .plot=${i} .formatter=${t}></unstuffy-chart>`:e.verdict?G(al,t.localize(`note.no_chart_data`)):E}renderReadings(){let{room:e,formatter:t}=this;if(this.config.hide_readings)return E;let n=this.showRiskHelp?e.risk:null,r=[this.plottedReading?.quantity,n?`risk`:void 0],i=e=>{this.showRiskHelp=e===`risk`&&!n,e!==`risk`&&(this.selectedQuantity=e===this.selectedQuantity?void 0:e)},a=n&&t.formatWithUnit(100*n.rebreathed,`%`,1);return C`${function(e,t,n,r){let i=C`<small><i>${t.localize(`reading.estimate`)}</i></small>`;return C`<div class="chips">${oh(e,t).map(e=>C`<button
      class="chip ${e.level} ${e.isEstimated?`estimated`:``}"
      aria-pressed=${n.includes(e.id)}
      @click=${()=>r(e.id)}
    >
      ${U(eu[e.level])}
      <span class="labels">
        <small>${[e.name,e.value].filter(Boolean).join(` · `)}</small>
        <span><b>${e.levelLabel}</b> ${e.isEstimated?i:E}</span>
      </span>
    </button>`)}</div>`}(e,t,r,i)}
    ${a?G(al,t.localize(`risk.help`,{percentage:a})):E}`}renderComparison(e){let{room:t,formatter:n,actions:r}=this,{localize:i}=n,a=this.showAllOptions?t.options:function(e,t){let n=e.filter((t,n)=>e.findIndex(({means:e})=>e===t.means)===n),r=n.filter(({means:e},t)=>e!==`wait`||t===0).slice(0,sm);return[...new Set([...r,t,...n.filter(({means:e})=>e===`wait`)])]}(t.options,e),o=this.showAllOptions||a.length<t.options.length;return C`
      ${function(e,t,n,r,i){let{localize:a}=r;return C`<div class="options" role="radiogroup" aria-label=${a(`options.title`)}>
    ${ti(t,({plan:e})=>e,t=>{let o=lm(e,t,r),s=t===n,c=[o&&`${a(`quantity.${o.quantity}`)} ${o.value}`,t.temperature_drop>=cm&&`−${r.formatTemperatureDifference(t.temperature_drop)}`],l=Q(e,t)?C`<span class="tag">${a(`options.recommended`)}</span>`:E,u=!Q(e,t)&&(s||!t.works);return C`<label class="option ${s?`selected`:``}">
      <input
        class="visually-hidden"
        type="radio"
        name="option"
        .checked=${nm(s)}
        @change=${()=>i(t.plan)}
      />
      ${U(t.ruled_out?lc:nu[t.means])}
      <span class="labels">
        <span>${t.name} ${l}</span>
        <small>${c.filter(Boolean).join(` · `)}</small>
        ${u?C`<small>${t.reason}</small>`:E}
      </span>
      <span class="cost">
        <b>${r.formatCurrency(t.cost)}</b>
        <small>${r.formatWithUnit(t.kwh,`kWh`,2)}</small>
      </span>
    </label>`})}
  </div>`}(t,a,e,n,e=>this.selectedPlanId=e)}
      <p class="muted">${i(`options.help`)} ${o?this.renderShowAllButton():E}</p>
      ${function(e,t,n){if(!e.may_control)return G(ol,n(`options.read_only`));if(t.ruled_out||!t.by_hand.length)return E;let r=[n(t.switched.length?`options.partly_manual`:`options.manual`)];return t.by_hand.some(e=>e===`fan`||e===`purifier`)&&r.push(n(`options.enable_control`)),G(nl,r.join(` `))}(t,e,i)}
      ${t.may_control?C`<div class="buttons">
              ${um(e,i,r)}
              ${function(e,t,n){let r=(e,t)=>n.renderButton(e,{action:`snooze`,data:t});return e.snoozed_until?[r(t(`snooze.cancel`),{minutes:0})]:[r(t(`snooze.one_hour`),{minutes:60}),r(t(`snooze.rest_of_today`),{rest_of_today:!0})]}(t,i,r)}
            </div>`:E}
      ${r.renderResult()}
    `}renderShowAllButton(){let e=this.showAllOptions?`common.show_fewer`:`options.show_all`;return C`<button class="link" @click=${()=>this.showAllOptions=!this.showAllOptions}>
      ${this.formatter.localize(e,{count:this.room.options.length})}
    </button>`}};V([M({attribute:!1})],$.prototype,`room`,void 0),V([M({attribute:!1})],$.prototype,`config`,void 0),V([M({attribute:!1})],$.prototype,`formatter`,void 0),V([M({attribute:!1})],$.prototype,`target`,void 0),V([N()],$.prototype,`showOptions`,void 0),V([N()],$.prototype,`showAllOptions`,void 0),V([N()],$.prototype,`showRiskHelp`,void 0),V([N()],$.prototype,`selectedPlanId`,void 0),V([N()],$.prototype,`selectedQuantity`,void 0),B(`unstuffy-room-now`,$);var dh=()=>rc([{name:`device`,required:!0,selector:{device:{filter:{integration:L,model:ni}}}},{name:`name`,selector:{text:{}}},{name:`view`,selector:ic({now:`editor.view.now`,learned:`editor.view.learned`})},{name:`hours`,default:3,selector:{number:{min:1,max:24}}},{name:`hide_chart`,selector:{boolean:{}}},{name:`hide_readings`,selector:{boolean:{}}}]),eg=e`
  :host {
    height: 100%;
  }
  ha-card {
    display: flex;
    flex-direction: column;
    gap: 12px;
    height: 100%;
    padding: 12px 14px 14px;
    overflow: hidden auto;
  }
  .header {
    display: flex;
    align-items: center;
    gap: 10px;
  }
  .header .badge {
    --icon-size: 24px;
    width: 42px;
    height: 42px;
  }
  .titles {
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  h2 {
    font-size: var(--ha-font-size-l, 16px);
  }
  .titles p {
    color: var(--muted-color);
  }
  .primary-reading {
    display: grid;
    text-align: end;
    line-height: 1.15;
    white-space: nowrap;
  }
  .primary-reading span {
    font-size: 26px;
  }
  .view-toggle {
    display: grid;
    flex: none;
    place-items: center;
    width: 36px;
    height: 36px;
    margin-inline: -2px -6px;
    border-radius: 50%;
    color: var(--muted-color);
  }
  .view-toggle:hover {
    background: var(--surface-color);
  }
  .view-toggle[aria-pressed="true"] {
    color: var(--link-color);
    background: color-mix(in srgb, var(--primary-color) 14%, transparent);
  }
`,tg=class extends nc{constructor(...e){super(...e),this.showLearnedView=!1,this.subscription=new ii(this)}static{this.styles=[K,eg]}static{this.getConfigForm=dh}static getStubConfig(e){return{device:ef(e)[0]?.id}}setConfig(e){ac(e,dh()),super.setConfig(e),this.showLearnedView=e.view===`learned`}getCardSize(){return 3+(this.config?.hide_chart?0:4)+(this.config?.hide_readings?0:2)}getGridOptions(){return{columns:12,min_columns:9,rows:`auto`,min_rows:3}}willUpdate(){let{device:e,hours:t=3}=this.config??{};this.hass&&e&&this.subscription.subscribe(this.hass.connection,{type:`${L}/subscribe_room`,device_id:e,hours:t,language:this.formatter.language})}render(){return C`<ha-card>${this.renderContent()}</ha-card>`}renderContent(){let{localize:e}=this.formatter,t=this.config?.device;if(!t)return W(`no_device`,e);if(this.subscription.isOffline)return W(`offline`,e);if(!this.subscription.rooms)return W(`loading`,e);let n=this.subscription.rooms.get(t);return n?C`${this.renderHeader(n)}${ld(t,this.renderView(n,t))}`:W(`room_not_found`,e)}renderView(e,t){let{formatter:n}=this;if(e.status!==`ready`)return W(e.status,n.localize);let r={hass:this.hass,deviceId:t};return this.showLearnedView?C`<unstuffy-room-learned
          .room=${e}
          .formatter=${n}
          .target=${r}
        ></unstuffy-room-learned>`:C`<unstuffy-room-now
          .room=${e}
          .formatter=${n}
          .target=${r}
          .config=${this.config}
        ></unstuffy-room-now>`}renderHeader(e){let{localize:t}=this.formatter,n=cu(e),r=e.status===`ready`,i=r&&this.showLearnedView,a=r&&!i&&e.verdict;return C`<div class="header ${n}">
      <span class="badge">${U(eu[n])}</span>
      <div class="titles">
        <h2 class="line-clamp">${this.config?.name||e.name}</h2>
        <p>${i?t(`learned.title`):uu(e,t)}</p>
      </div>
      ${a?function(e,t){let n=t.localize(`quantity.${e.quantity}`),[r,i]=e.unit===`%`?[td(e,t),n]:[ed(e,t),`${e.unit} ${n}`];return C`<p class="primary-reading"><span>${r}</span> <small>${i}</small></p>`}(a,this.formatter):E}
      ${r?this.renderViewToggle():E}
    </div>`}renderViewToggle(){let e=this.formatter.localize(`learned.title`);return C`<button
      class="view-toggle"
      title=${e}
      aria-label=${e}
      aria-pressed=${this.showLearnedView}
      @click=${()=>this.showLearnedView=!this.showLearnedView}
    >
      ${U(ll)}
    </button>`}};V([N()],tg.prototype,`showLearnedView`,void 0),B(q,tg),ds(`customCards`,`room`,{type:q,preview:!0,getEntitySuggestion(e,t){let n=e.entities[t]?.device_id??``;return ud(e.devices[n])?{config:{type:`custom:${q}`,device:n}}:null}});var ng={type:`entity`},rg=(e,t={})=>({type:`grid`,cards:e,...t}),ig=(e,t={})=>({type:`custom:${q}`,device:e.id,...t}),ag=({config:e},t)=>Object.entries(e.room_cards??{}).find(([e])=>e===J(t))?.[1]??[],og=({hass:e},t={})=>Object.entries(t).filter(([t])=>t in e.states),sg=6,cg=24,lg=[`co2`,`pm25`,`voc`,`humidity`,`temperature`],ug={grid_options:{columns:12}},dg=(e,t)=>t.length?[{type:`heading`,heading:e},...t]:[],e_={rooms:{},outdoors:{}},t_=class extends HTMLElement{static{this.noEditor=!0}static getCreateSuggestions(e){return{title:R(e.locale.language)(`strategy.title`),icon:`mdi:weather-windy`}}static shouldRegenerate(e,t,n){return[`devices`,`entities`,`config`,`locale`].some(e=>t[e]!==n[e])}static async generate(e,t){let n={config:e,hass:t,sources:await t.callWS({type:`${L}/sources`}).catch(()=>e_),entities:dd(t).filter(e=>!e.hidden&&!e.entity_category),localize:R(t.locale.language)},r=ef(t);return{views:[...function(e,t,n){let{config:r,localize:i}=e;return(t.length?t:[void 0]).map((a,o)=>{let s=o===0,c=a?.config_entry_id,l=a&&t.length>1?J(a):i(`strategy.title`),u=n.filter(e=>!c||e.config_entry_id===c);return{title:s&&r.title||l,path:s?`overview`:`building-${c}`,type:`sections`,...r.intro&&{header:{card:{type:`markdown`,text_only:!0,content:r.intro}}},badges:[...a?function(e,t){let n=og(e,e.sources.outdoors[t.config_entry_id]).map(([e])=>e.startsWith(`weather.`)?{entity:e,state_content:[`state`,`temperature`]}:{entity:e,show_name:!0}),r=e.entities.filter(e=>e.device_id===t.id&&e.translation_key===`smoke_day`).map(({entity_id:e})=>({entity:e,name:ng,show_name:!0}));return[...n,...r].map(e=>({type:`entity`,...e}))}(e,a):[],...s&&r.badges||[]],...function(e,t,n){let r=t.length<=sg?t:[],i=Math.min(Math.max(t.length,1),3);return{max_columns:i,sections:[rg([{type:`custom:${iu}`,building:n,room_views:!0,rows:cg,grid_options:{columns:`full`}}],{column_span:i}),...r.map(t=>rg([ig(t),...ag(e,t)]))]}}(e,u,c)}})}(n,function(e,t){let n=new Set(t.map(e=>e.config_entry_id));return tf(e,({identifiers:e})=>e.some(([e,t])=>e===`unstuffy`&&n.has(t)))}(t,r),r),...r.map(e=>function(e,t){let{localize:n}=e,r=og(e,e.sources.rooms[t.id]),i=e.entities.filter(e=>e.device_id===t.id&&e.translation_key!==`advice`).map(({entity_id:e})=>({entity:e,name:ng})),a=[...r.map(([e])=>({entity:e,...e.startsWith(`fan.`)?ug:{name:ng}})),...i.filter(({entity:e})=>e.startsWith(`switch.`)).map(e=>({...e,...ug}))].map(e=>({type:`tile`,...e})),o=i.filter(({entity:e})=>/^(binary_)?sensor\./.test(e)),s=r.filter(([,e])=>lg.includes(e)).map(([e])=>e),c=o.length?[{type:`entities`,entities:o}]:[],l=s.length?[{type:`history-graph`,hours_to_show:24,entities:s}]:[],u=[[ig(t),...ag(e,t),...dg(n(`strategy.sensors`),a)],[ig(t,{view:`learned`}),...dg(n(`strategy.estimates`),c)],dg(n(`strategy.history`),l)];return{title:J(t),path:au(t.id),subview:!0,type:`sections`,max_columns:3,sections:u.filter(e=>e.length).map(e=>rg(e))}}(n,e))]}}};B(`ll-strategy-dashboard-${L}`,t_),ds(`customStrategies`,`dashboard`,{type:L,strategyType:`dashboard`});